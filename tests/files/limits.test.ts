import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readPinned, TemporaryFiles, writePinned } from "../../src/access/files/pinned-file.ts";
import { matching, openDock } from "../support/dock.ts";
import { makeHome } from "../support/home.ts";
import { connectMcp } from "../support/mcp.ts";

const refused = (message: RegExp) => ({ status: "refused", text: "", message: matching(message) });
const TOKEN = `ghp_${"a1B2".repeat(9)}`;

test("a path that leaves the folder is refused, through a symlink too", async () => {
  const { call, home } = openDock("bash", {
    files: { "other/a": "outside", "api-2/a": "outside", "api/real": "inside" },
  });
  const links = {
    folder: "../other",
    file: "../other/a",
    dangling: "../other/new",
    lost: "../other/none",
    inner: "real",
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(home.project, name));
  for (const path of [
    "../other/a",
    "~/other/a",
    "../api-2/a",
    `${home.path}/other/a`,
    "folder/a",
    "folder/new/b",
    "file",
    "dangling",
    "lost/a",
  ]) {
    expect(await call("file_read", { path }), path).toMatchObject(refused(/outside|symlink|no file/));
    expect(await call("file_write", { path, content: "x" }), path).toMatchObject(refused(/outside|symlink/));
  }
  expect([readdirSync(join(home.path, "other")), home.read("other/a")]).toEqual([["a"], "outside\n"]);
  await call("file_write", { path: "inner", content: "through" });
  expect(home.read("api/real")).toBe("through");
});

test("a folder that has become a symlink since its check is not followed", async () => {
  const home = makeHome({ files: { "other/a": "outside" } });
  symlinkSync("../other", join(home.project, "swapped"));
  await expect(readPinned(join(home.project, "swapped/a"))).rejects.toThrow(/symlink/);
  await expect(
    writePinned(join(home.project, "swapped/new/b"), Buffer.from("x"), undefined, new TemporaryFiles(home.data)),
  ).rejects.toThrow(/symlink/);
  expect(readdirSync(join(home.path, "other"))).toEqual(["a"]);
});

test("in the home folder nothing is written, and what is private is not read", async () => {
  const files = { ".ssh/config": "x", ".bash_history": "x", "cluster.yaml": "x", "notes.txt": "open" };
  const { call, conversation, home } = openDock("bash", { files, rc: "export KUBECONFIG=~/cluster.yaml" });
  conversation.folder = home.path;
  for (const path of [".ssh/config", ".bash_history", "cluster.yaml", "app/settings.json"])
    expect(await call("file_read", { path }), path).toMatchObject(refused(/is private/));
  expect(await call("file_read", { path: "notes.txt" })).toMatchObject({ text: "open\n" });
  expect(await call("file_write", { path: ".bashrc", content: "x" })).toMatchObject(refused(/not a project folder/));
  conversation.folder = "/";
  expect(await call("file_read", { path: "/proc/self/environ" })).toMatchObject(refused(/is private/));
});

test("git's hooks and config cannot be written, wherever the repository keeps them", async () => {
  const { call, home } = openDock("bash", { files: { "api/.husky/pre-commit": "true", "api/shared.conf": "" } });
  const script =
    "git init -q && git config core.hooksPath .husky && git config include.path ../shared.conf && ln -s .git/hooks link";
  execFileSync("sh", ["-c", script], { cwd: home.project, env: home.env });
  for (const path of [
    ".git/config",
    ".git/hooks/pre-push",
    ".git/commondir",
    ".GIT/config",
    "link/pre-push",
    ".husky/pre-push",
    "shared.conf",
    "sub/.git",
  ])
    expect(await call("file_write", { path, content: "x" }), path).toMatchObject(refused(/git's hooks or config/));
  expect(await call("file_write", { path: ".gitignore", content: "x" })).toMatchObject({ status: "ok" });
});

test("secrets are masked in a read and in a diff, survive an edit, and a mask is never written", async () => {
  const key = `-----BEGIN PRIVATE KEY-----\n${`${"MIIEvQIBADANBgkqhkiG9w0B".repeat(2)}\n`.repeat(6)}-----END PRIVATE KEY-----`;
  const original = `${key}\nPORT=1\nGITHUB=${TOKEN}`;
  const { tool, call, home } = openDock("bash", { files: { "api/.env": original } });
  const read = await tool("file_read", { path: ".env" });
  expect(read.result).toMatchObject({ masked: 2 });
  expect(read.text).toMatch(/\n<untrusted-file-text>\n[\s\S]*\n<\/untrusted-file-text>$/);
  const middle = await tool("file_read", { path: ".env", first_line: 3, lines: 2 });
  const edit = await tool("file_edit", { path: ".env", old_text: "PORT=1", new_text: "PORT=2" });
  expect(edit.result.change.hunks[0].lines.slice(-3)).toEqual(["-PORT=1", "+PORT=2", " GITHUB=[masked by Tandem]"]);
  expect(JSON.stringify([read, middle, edit])).not.toMatch(/ghp_|MIIE/);
  expect(await call("file_write", { path: ".env", content: read.result.text })).toMatchObject(
    refused(/stands for a secret/),
  );
  expect(home.read("api/.env")).toBe(`${original.replace("PORT=1", "PORT=2")}\n`);
});

test.each([
  ["ask", true],
  ["auto-sandboxed", false],
])("in mode %s (sandbox %s) a write waits for a card with its diff", async (approvalMode, sandbox) => {
  const { call, card, home } = openDock("bash", { settings: { codeExecution: { approvalMode, sandbox } } });
  for (const approved of [false, true]) {
    const result = call("file_write", { path: "new/a", content: "text\n" });
    const asked = await card();
    expect(asked).toMatchObject({
      action: "write",
      change: { path: `${home.project}/new/a`, hunks: [{ lines: ["+text"] }] },
    });
    expect(readdirSync(home.project)).toEqual([]);
    asked.answer(approved);
    expect(await result).toMatchObject({ status: approved ? "ok" : "denied" });
  }
  expect(home.read("api/new/a")).toBe("text\n");
});

test("where the sandbox does not work, a write asks before any shell has started", async () => {
  const bin = join(makeHome({ files: { "bin/bwrap": "#!/bin/sh\nexit 1" } }).path, "bin");
  chmodSync(join(bin, "bwrap"), 0o755);
  const { call, card, dock, home } = openDock("bash", {
    env: { PATH: `${bin}:/usr/bin:/bin` },
    settings: { codeExecution: { approvalMode: "auto-sandboxed", sandbox: true } },
  });
  const result = call("file_write", { path: "a", content: "text" });
  (await card()).answer(false);
  expect(await result).toMatchObject({ status: "denied" });
  expect([readdirSync(home.project), dock.shells.all.size]).toEqual([[], 0]);
});

test("an approved write is dropped if its file or its path changed while the card waited", async () => {
  const files = { "api/src/a": "old", "other/a": "old" };
  const { call, card, home } = openDock("bash", { files, settings: { codeExecution: { approvalMode: "ask" } } });
  const swapFolder = () => {
    renameSync(join(home.project, "src"), join(home.project, "kept"));
    symlinkSync("../other", join(home.project, "src"));
  };
  for (const meanwhile of [() => home.write("api/src/a", "the person's"), swapFolder]) {
    const result = call("file_write", { path: "src/a", content: "the agent's" });
    const asked = await card();
    meanwhile();
    asked.answer(true);
    expect(await result).toMatchObject(refused(/changed while the write waited/));
  }
  expect([home.read("api/kept/a"), home.read("other/a")]).toEqual(["the person's", "old\n"]);
});

test.each([
  [{}, "ok"],
  [{ approvalMode: "ask" }, "refused"],
])("over headless MCP with the settings %j, a write is %s", async (codeExecution, status) => {
  const home = makeHome({ settings: { codeExecution } });
  const { call } = await connectMcp(home);
  expect(await call("file_write", { path: "a", content: "text" })).toMatchObject({ status });
  expect(existsSync(join(home.project, "a"))).toBe(status === "ok");
});

test("a write that needs a card only because settings.json is unreadable says so", async () => {
  const { call } = await connectMcp(makeHome({ files: { "app/settings.json": "{ oops" } }));
  expect(await call("file_write", { path: "a", content: "text" })).toMatchObject(refused(/no window.*line 1/s));
});

test("a long line, or a long name in a refusal, is never cut inside a character", async () => {
  const { call } = openDock("bash", { files: { "api/long": `x${"🚀".repeat(20_000)}` } });
  const page = await call("file_read", { path: "long" });
  expect(page).toMatchObject({ text: `x${"🚀".repeat(14_999)}`, message: matching(/is cut/) });
  expect((await call(`x${"🚀".repeat(60)}`, {})).message).toContain(`"x${"🚀".repeat(49)}"`);
});
