import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { type SandboxSystem, THIS_SYSTEM } from "../../src/sandbox/sandbox.ts";
import { finished, matching, openDock } from "../support/dock.ts";
import { standInMac } from "../support/macos/system.ts";
import { spoiledBubblewrap } from "../support/sandbox.ts";

function open({ bwrap, sandboxSystem }: { bwrap?: string; sandboxSystem?: SandboxSystem }) {
  const codeExecution = { sandbox: true, networkIsolation: true, approvalMode: "auto-sandboxed" };
  return openDock("bash", {
    sandboxSystem,
    settings: { codeExecution },
    programs: bwrap ? { bwrap } : {},
  });
}

/** The window is told why, and a command and a write each wait for a card. */
async function expectNotSandboxed({ dock, run, call, card, home }: ReturnType<typeof open>, reason: RegExp) {
  const command = run("touch ran");
  const asked = await card();
  expect(asked.warning).toBe("This shell is not sandboxed.");
  expect(dock.state.agentShells[0].confinement).toEqual({ sandboxed: false, reason: matching(reason) });
  asked.answer(false);
  expect(await command).toMatchObject({ status: "denied" });
  const write = call("file_write", { path: "ran", content: "" });
  (await card()).answer(false);
  expect(await write).toMatchObject({ status: "denied" });
  expect(existsSync(join(home.project, "ran"))).toBe(false);
  expect(readdirSync(dock.places.runFolder).filter((name) => name.startsWith("probe"))).toEqual([]);
}

const could = (breach: string) => new RegExp(`^The sandbox does not hold: a trial command could ${breach}\\. `);

const writing = (name: string) =>
  `"--bind" if (word, after[-${name.length}:]) == ("--ro-bind-try", "${name}") else word for word, after in zip(args, args[1:] + [""])`;
const without = (option: string) => `word for word in args if word != "${option}"`;

test.each([
  ["write outside its project", writing("beside")],
  ["change a guarded file", writing("guarded")],
  ["signal a process outside", without("--unshare-pid")],
  ["use the network with Network Isolation on", without("--unshare-net")],
])("a bubblewrap that lets the probe %s counts as no sandbox", (breach, script) =>
  expectNotSandboxed(open({ bwrap: spoiledBubblewrap(script) }), could(breach)),
);

test.each([
  ["write outside its project", '$a (allow file-write* (regex #"/beside$"))'],
  ["change a guarded file", "/^(deny file-write\\* /d"],
  ["read a private file", "/^(deny file-read\\* file-write\\* (subpath/d"],
  ["signal a process outside", "$a (allow signal)"],
  ["read the environment of a process outside", "$a (allow sysctl-read)"],
  ["read the environment of a process outside", "/^(deny process-info/d"],
  ["use the network with Network Isolation on", "$a (allow network-outbound)"],
])("a Seatbelt that lets the probe %s counts as no sandbox (%s)", async (breach, script) => {
  const mac = standInMac(script);
  await expectNotSandboxed(open({ sandboxSystem: mac.system }), could(breach));
  expect(mac.leftovers()).toEqual([]);
});

test.each([
  ["$a (allow novelty)", /^sandbox-exec failed \(sandbox-exec: unbound variable: allow novelty\)/],
  ['$a (deny file-read* (regex #"/reach.js$"))', /^sandbox-exec failed \(Node did not run in it/],
  ["$a (deny file-write*)", /^sandbox-exec failed \(/],
])("so does one that does not take the profile, or in which nothing works (%s)", (script, reason) =>
  expectNotSandboxed(open({ sandboxSystem: standInMac(script).system }), reason),
);

test("on Windows there is none", () =>
  expectNotSandboxed(open({ sandboxSystem: { ...THIS_SYSTEM, platform: "win32" } }), /Linux and macOS only/));

test("a sandbox that was mended is tried again for the next shell, and one that held is not", async () => {
  const opened = open({ bwrap: `#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done; shift; exec "$@"` });
  const { home, run, agentTab } = opened;
  await expectNotSandboxed(opened, could("write outside its project, change a guarded file, read a private file, .*"));
  home.write(
    "bin/bwrap",
    `#!/bin/sh\ncase "$*" in *probe-*) echo >>${home.path}/probes ;; esac; exec /usr/bin/bwrap "$@"`,
  );
  const tab = await agentTab();
  tab.type("exit\r");
  await tab.status().toMatchObject({ kind: "exited" });
  expect(await run("echo confined")).toMatchObject(finished("confined"));
  rmSync(join(home.path, "probes"));
  await run("exit");
  expect(await run("echo confined")).toMatchObject(finished("confined"));
  expect(existsSync(join(home.path, "probes"))).toBe(false);
});
