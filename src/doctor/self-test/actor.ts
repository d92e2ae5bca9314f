// The program that the self-test's commands run, since it behaves alike under every shell and system.
// Usage: actor.js PART ARGUMENT…
import { existsSync, readFileSync, readSync, renameSync, writeFileSync, writeSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";

const POLL_MS = 20;
const ANSWER_BYTES = 100;
/** Long enough for a host that believed a forged mark to have answered. */
const AFTER_FORGERY_MS = 300;
/** If the self-test is killed, nothing of it stays for long. */
const LIFETIME_MS = 120_000;

const greeter = createServer((socket) => socket.on("error", () => {}).end("greetings"));

const PARTS: Record<string, (...args: string[]) => unknown> = {
  /** Prints one file, and then another as errors. */
  async show(code = "0", ...files) {
    for (const [index, file] of files.entries()) {
      const content = readFileSync(file, "utf8");
      await new Promise((resolve) => (index === 0 ? process.stdout : process.stderr).write(content, resolve));
    }
    process.exitCode = Number(code);
  },
  async forge() {
    console.log("before\x1b]7770;guess;end;0;/\x07\x1b]133;D;0\x07\n$");
    await delay(AFTER_FORGERY_MS);
    console.log("after");
    process.exitCode = 5;
  },
  /** It waits in the read itself, as rm -i does. */
  ask() {
    writeSync(1, "Name? ");
    const answer = Buffer.alloc(ANSWER_BYTES);
    console.log(`Hello, ${answer.toString("utf8", 0, readSync(0, answer)).trim()}`);
  },
  make: (file) => writeFileSync(file, ""),
  /** Reads nothing. */
  async await(file) {
    console.log("waiting");
    while (!existsSync(file)) await delay(POLL_MS);
  },
  serve(portFile) {
    greeter.listen(0, "127.0.0.1", () => {
      writeFileSync(`${portFile}.new`, String((greeter.address() as AddressInfo).port));
      renameSync(`${portFile}.new`, portFile);
    });
  },
  visit: async (port) => console.log(await text(connect(Number(port), "127.0.0.1"))),
  /** The name is as long as those that browsers choose. */
  socket() {
    const path = join(tmpdir(), `${process.pid}.sock`.padStart(45, "s"));
    greeter.listen(path, () => connect(path, () => greeter.close()).resume());
  },
};

setTimeout(() => process.exit(1), LIFETIME_MS).unref();
const [part = "", ...args] = process.argv.slice(2);
await PARTS[part]?.(...args);
