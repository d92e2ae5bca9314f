import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startApp } from "../support/app.ts";
import { matching } from "../support/dock.ts";
import { type Home, makeHome } from "../support/home.ts";
import { say, startModelServer } from "../support/models/server.ts";
import { connectWindow } from "../support/window-client.ts";

/** A session bus of the test's own, which starts no service by itself. Returns a home whose app uses it. */
async function withBus(home: Home): Promise<Home> {
  const address = `unix:path=${home.path}/bus`;
  home.write(
    "bus.conf",
    `<busconfig><type>session</type><listen>${address}</listen><policy context="default">
     <allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`,
  );
  const bus = spawn("dbus-daemon", [`--config-file=${home.path}/bus.conf`, "--nofork", "--print-address"], {
    env: home.env,
  });
  onTestFinished(() => void bus.kill());
  await once(bus.stdout, "data");
  mkdirSync(join(home.path, "runtime"), { mode: 0o700 });
  return {
    ...home,
    env: { ...home.env, DBUS_SESSION_BUS_ADDRESS: address, XDG_RUNTIME_DIR: join(home.path, "runtime") },
  };
}

async function startKeyring({ env }: Home) {
  const daemon = spawn("gnome-keyring-daemon", ["--foreground", "--unlock", "--components=secrets"], { env });
  const exited = once(daemon, "exit");
  const stop = () => Promise.all([daemon.kill(), exited]);
  onTestFinished(async () => void (await stop()));
  daemon.stdin.end("login password");
  const ask = async (...args: string[]) => {
    const child = spawn("dbus-send", ["--session", "--print-reply", "--dest=org.freedesktop.secrets", ...args], {
      env,
    });
    return (await child.stdout.toArray()).join("");
  };
  const items = () =>
    ask(
      "/org/freedesktop/secrets/aliases/default",
      "org.freedesktop.DBus.Properties.Get",
      "string:org.freedesktop.Secret.Collection",
      "string:Items",
    );
  await expect.poll(items).toContain("array");
  return { stop, count: async () => (await items()).split("object path").length - 1 };
}

async function open(home: Home) {
  const app = await startApp(home, ["--no-open"]);
  return { app, ...(await connectWindow(app.link)) };
}

function everyFileIn(folder: string) {
  const paths = readdirSync(folder, { recursive: true }).map((name) => join(folder, name as string));
  return paths.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path, "latin1"));
}

test("a key goes into the keychain and nowhere else, outlasts a restart of both, and can be forgotten", async () => {
  const model = await startModelServer();
  const home = await withBus(makeHome());
  const keyring = await startKeyring(home);
  const first = await open(home);
  const entry = { provider: "compatible", url: model.url, key: model.key, model: "scripted" } as const;
  expect(await first.calls.connectModel(entry)).toEqual({ ok: true });
  await first.calls.connectModel(entry);
  expect([first.state.model.keyPlace, await keyring.count()]).toEqual(["keychain", 1]);
  await first.app.stop();
  await keyring.stop();

  const second = await open(home);
  expect((await second.ask("locked?")).at(-1)).toMatchObject({ text: matching(/keychain, which cannot be read/) });
  const restarted = await startKeyring(home);
  model.play(say("Connected."));
  expect((await second.ask("now?")).at(-1)).toMatchObject({ text: "Connected." });
  const seen = [...everyFileIn(home.path), ...first.texts, ...second.texts, second.app.output.stderr];
  expect(seen.join()).not.toContain(model.key);

  expect(await second.calls.forgetKey({ provider: "compatible" })).toEqual({ ok: true });
  expect([second.state.model.keyPlace, await restarted.count()]).toEqual([null, 0]);
});

test("on a desktop with no keychain, a key goes into a private file, which the panel does not show", async () => {
  const model = await startModelServer();
  const home = await withBus(makeHome());
  const { calls, state, texts } = await open(home);
  await calls.connectModel({ provider: "compatible", url: model.url, key: model.key, model: "scripted" });
  const path = join(home.data, "keys.json");
  expect([state.model.keyPlace, statSync(path).mode & 0o777]).toEqual(["file", 0o600]);
  expect(home.read("app/keys.json")).toContain(model.key);
  for (const secret of [path, join(home.data, "run/app.json"), "/proc/self/environ"])
    expect((await calls.viewFile({ path: secret })).value).toEqual({ kind: "unshown", reason: matching(/keys/) });
  expect(texts.join()).not.toContain(model.key);
});

test("a key that is in the file keeps working where there is a keychain", async () => {
  const model = await startModelServer();
  const url = `${model.url}/v1`;
  const files = { "app/keys.json": JSON.stringify({ compatible: { key: model.key, url } }) };
  const home = await withBus(
    makeHome({ files, settings: { models: { default: "compatible/scripted", urls: { compatible: url } } } }),
  );
  await startKeyring(home);
  const { ask } = await open(home);
  model.play(say("Connected."));
  expect((await ask("go")).at(-1)).toMatchObject({ text: "Connected." });
});
