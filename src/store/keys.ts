import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import type { AsyncEntry } from "@napi-rs/keyring";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import { messageOf, Problem } from "../common/problem.ts";
import { PROVIDERS, type ProviderId } from "../protocol/providers.ts";
import { storing } from "./faults.ts";

const SERVICE = "Tandem";
/** Long enough for the person to unlock it. */
const ANSWER_TIMEOUT_MS = 60_000;

/** Runs `use` on one entry of the system's keychain. Rejects if there is no keychain, or it stays locked. */
async function withKeychainEntry<T>(account: string, use: (entry: AsyncEntry) => Promise<T>): Promise<T> {
  const { DBUS_SESSION_BUS_ADDRESS, XDG_RUNTIME_DIR } = process.env;
  // With neither, libdbus would try to start a session bus of its own.
  if (process.platform === "linux" && !DBUS_SESSION_BUS_ADDRESS && !XDG_RUNTIME_DIR)
    throw new Error("there is no desktop session");
  const { AsyncEntry: Entry } = await import("@napi-rs/keyring");
  // Left to choose, the library falls back to the kernel's keyring, which a reboot empties.
  const entry = new Entry(SERVICE, account, { linux: { store: "secret-service" } });
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error("it did not answer in time")), ANSWER_TIMEOUT_MS);
    use(entry)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}

const ENTRY = z.union([
  z.object({ key: z.string(), url: z.string() }),
  z.object({ keychainAccount: z.string(), url: z.string() }),
]);
const KEYS = z.record(z.string(), ENTRY);
type Entry = z.infer<typeof ENTRY>;

/**
 * Provider keys, each with the server that it was entered for. A file that only this user can read names
 * each key's entry in the system's keychain, or holds the key where there is no keychain.
 */
export class Keys {
  constructor(private readonly path: string) {}

  /** Does not touch the keychain, which could ask to be unlocked. */
  placeOf(provider: ProviderId, url: string): "keychain" | "file" | undefined {
    const entry = this.read()[provider];
    return entry?.url === url ? ("key" in entry ? "file" : "keychain") : undefined;
  }

  async get(provider: ProviderId, url: string): Promise<string | undefined> {
    const entry = this.read()[provider];
    if (entry?.url !== url) return undefined;
    if ("key" in entry) return entry.key;
    const subject = `The key for ${PROVIDERS[provider].name}`;
    const key = await withKeychainEntry(entry.keychainAccount, (kept) => kept.getPassword()).catch((error: unknown) => {
      throw new Problem(
        `${subject} is in the system's keychain, which cannot be read: ${messageOf(error)}. Unlock it, or enter the key again.`,
      );
    });
    if (!key) throw new Problem(`${subject} is no longer in the system's keychain. Enter it again.`);
    return key;
  }

  async set(provider: ProviderId, url: string, key: string): Promise<void> {
    this.read();
    // A new entry each time, so that the old key still works if the file cannot be written.
    const keychainAccount = `${provider}-${randomUUID()}`;
    const entry = await withKeychainEntry(keychainAccount, (kept) => kept.setPassword(key)).then(
      (): Entry => ({ keychainAccount, url }),
      (): Entry => ({ key, url }),
    );
    await this.replace(provider, entry);
  }

  forget(provider: ProviderId): Promise<void> {
    return this.replace(provider, undefined);
  }

  private async replace(provider: ProviderId, entry: Entry | undefined): Promise<void> {
    const all = this.read();
    const old = all[provider];
    const text = JSON.stringify({ ...all, [provider]: entry });
    storing(this.path, () => writeFileAtomic.sync(this.path, text, { mode: 0o600 }));
    if (!old || "key" in old) return;
    await withKeychainEntry(old.keychainAccount, (kept) => kept.deletePassword()).catch((error: unknown) => {
      if (entry) return;
      throw new Problem(
        `Tandem no longer uses the key, but could not remove ${old.keychainAccount} from the keychain: ${messageOf(error)}.`,
      );
    });
  }

  private read(): z.infer<typeof KEYS> {
    if (!existsSync(this.path)) return {};
    try {
      return KEYS.parse(JSON.parse(readFileSync(this.path, "utf8")));
    } catch {
      // The parser's own message would quote the file.
      throw new Problem(`${this.path} cannot be read. Mend or delete it, then connect the model again.`);
    }
  }
}
