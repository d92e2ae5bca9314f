import { execFileSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { finished, matching, openDock } from "../support/dock.ts";
import { makeHome } from "../support/home.ts";
import { connectMcp } from "../support/mcp.ts";

const SANDBOXED = { settings: { codeExecution: { sandbox: true } } };

test.each([false, true])("Stop ends the wait for a slow start (background: %s)", async (background) => {
  const { call, run, home, dock } = openDock("bash", { files: { ".profile": "touch ~/begun; read <~/gate" } });
  execFileSync("mkfifo", [join(home.path, "gate")]);
  const stop = new AbortController();
  const result = call("shell_execute", { command: "touch ran", background }, stop.signal);
  await expect.poll(() => existsSync(join(home.path, "begun"))).toBe(true);
  stop.abort();
  expect(await result).toMatchObject({ status: "refused", message: matching(/stopped before anything was typed/) });
  // The start is still held up, so it was Stop that ended the wait.
  expect(dock.shells.all.size).toBe(0);
  await writeFile(join(home.path, "gate"), "\n");
  expect(await run("ls")).toMatchObject(finished(""));
});

test("a command that comes while the shell is being closed gets a whole new one", async () => {
  const { run, dock, conversation } = openDock("bash", SANDBOXED);
  // It ignores the hang-up, so the close lasts longer than a start.
  await run("trap '' HUP; sleep 600 &");
  for (const isStarting of [false, true]) {
    if (isStarting) void dock.shells.ensure(conversation);
    const closed = dock.shells.close(conversation.id);
    expect(await run('echo kept >"$TMPDIR/file"')).toMatchObject(finished(""));
    await closed;
    expect(await run('cat "$TMPDIR/file"')).toMatchObject(finished("kept"));
    expect(dock.launcher.all).toHaveLength(1);
  }
});

test.each([false, true])(
  "a shell that ends as it starts has its last words quoted (background: %s)",
  async (background) => {
    const { call } = openDock("bash", { rc: `echo "no licence for ghp_${"a1B2".repeat(9)}"; exit 1` });
    expect(await call("shell_execute", { command: "true", background })).toMatchObject({
      status: "refused",
      message: matching(/shell ended.*no licence for \[masked by Tandem\]/s),
    });
  },
);

test("a command meant for a folder that has been deleted does not change another one unasked", async () => {
  const { run, home, settings } = openDock("bash", { files: { precious: "" } });
  settings.set("codeExecution.workspace", home.path);
  await run("true");
  rmSync(home.project, { recursive: true });
  expect(await run("rm precious")).toMatchObject({
    status: "refused",
    cwd: home.path,
    message: matching(/folder \S+api no longer exists/),
  });
  expect(await run("ls precious")).toMatchObject(finished("precious"));
});

test.each([
  ['{ "codeExecution": { "enabled": true ', /settings\.json cannot be read: close brace expected on line/],
  ['{ "codeExecution": { "enabled": "yes" } }', /codeExecution\.enabled must be true or false, not "yes"/],
  ['{ "codeExecution": { "approvalMode": "auto" } }', /codeExecution\.approvalMode must be .*, not "auto"/],
  ['{ "codeExecution": { "enabled": false }, "terminal": { "fontSize": "x" } }', /^Code execution is turned off/],
])("with the settings %s the agent is told the cause", async (text, cause) => {
  const { call } = await connectMcp(makeHome({ files: { "app/settings.json": text } }));
  expect(await call("shell_execute", { command: "true" })).toMatchObject({
    status: "refused",
    message: matching(cause),
  });
});
