import { execFileSync } from "node:child_process";
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { matching, openDock } from "../support/dock.ts";
import { makeHome } from "../support/home.ts";
import { connectMcp } from "../support/mcp.ts";

const KEY_LINE = "MIIEowIBAAKCAQEAneedle7Zq3kP9sXw2LmN4vB6cD8eF0gH1iJ2kL3mN4oP5qR6s";

function project(files: Record<string, string>) {
  const dock = openDock("bash");
  for (const [name, text] of Object.entries(files)) dock.home.write(`api/${name}`, text);
  return { ...dock, found: async (input: object) => (await dock.call("file_search", input)).text };
}

test("files are found by content and by name, and no glob brings back what is ignored", async () => {
  const { found, tool, home } = project({
    ".gitignore": "dist/\n*.log\n",
    ".github/ci.yml": "needle: 1\n",
    ".git/config": "needle\n",
    "dist/a.js": "needle\n",
    "run.log": "needle\n",
    "src/a b.js": "one\r\nneedle\r\n",
    "src/-v.ts": "\ufeffneedle --flag",
    "src/blob.bin": "needle\0",
  });
  writeFileSync(join(home.project, "wide.txt"), Buffer.from("\ufeffé needle\r\n", "utf16le"));
  const { result, text } = await tool("file_search", { pattern: "needle" });
  expect(result).toMatchObject({
    status: "ok",
    truncated: false,
    text: ".github/ci.yml:1:needle: 1\nsrc/-v.ts:1:needle --flag\nsrc/a b.js:2:needle\nwide.txt:1:é needle",
  });
  expect(text).toContain("<untrusted-file-text>\n.github");
  expect(await found({ pattern: "^needle$", path: "src" })).toBe("src/a b.js:2:needle");
  expect(await found({ pattern: "--flag", path: "src/-v.ts" })).toBe("src/-v.ts:1:needle --flag");
  expect(await found({ glob: "*.{js,log}" })).toBe("src/a b.js");
  expect(await found({ pattern: "needle", glob: "{dist,dist/**,*.log,.git,.git/*}" })).toBe("");
  expect(await found({ pattern: "needle", path: "dist" })).toBe("dist/a.js:1:needle");
  expect(await found({ path: "src" })).toBe("src/-v.ts\nsrc/a b.js\nsrc/blob.bin");
});

test("a search shows no secret, and nothing from outside the folder", async () => {
  const { call, found, home } = project({
    ".env": "NEEDLE_PASSWORD=hunter2hunter2\n",
    "key.pem": `-----BEGIN RSA PRIVATE KEY-----\n${KEY_LINE}\n${KEY_LINE}\n-----END RSA PRIVATE KEY-----\n`,
  });
  home.write("elsewhere/a.txt", "needle outside");
  symlinkSync("../elsewhere", join(home.project, "link"));
  symlinkSync("../elsewhere/a.txt", join(home.project, "file-link"));
  const line = ".env:1:NEEDLE_PASSWORD=[masked by Tandem]";
  expect(await call("file_search", { pattern: "(?i)needle" })).toMatchObject({ text: line, masked: 1 });
  for (const pattern of ["PASSWORD=.*", "^", "hunter|NEEDLE"])
    expect(await found({ pattern, path: ".env" })).toBe(line);
  // A right guess at a secret gets the same answer as a wrong one.
  for (const other of ["", "|masked", "|=$", "|=.", "|(?-u:\\xff)"])
    for (const guess of ["=hu", "=xx"])
      expect(await found({ pattern: guess + other, path: ".env" }), guess + other).toBe("");
  expect(await found({})).toBe(".env\nkey.pem");
  for (const path of ["link", "..", "file-link"])
    expect(await call("file_search", { pattern: "needle", path })).toMatchObject({ reason: "outside", text: "" });
});

test("in the home folder, an MCP client's search passes over what is private", async () => {
  const home = makeHome({ files: { ".ssh/config": "needle", ".bash_history": "needle", "notes.txt": "needle" } });
  const { call } = await connectMcp({ ...home, project: home.path });
  expect(await call("file_search", { pattern: "needle" })).toMatchObject({ text: "notes.txt:1:needle" });
  expect(await call("file_search", { glob: "{.ssh,.ssh/*,.bash_history}" })).toMatchObject({ status: "ok", text: "" });
  expect(await call("file_search", { path: ".ssh" })).toMatchObject({ status: "refused", reason: "private" });
});

test("a bad pattern is named, none backtracks, and a flood of matches is cut", async () => {
  const { call, found, home } = project({
    "a.txt": `${"a".repeat(50_000)}!\n`,
    "many.txt": "hit\n".repeat(100_000),
    "long.js": `${"é".repeat(5000)}needle${"x".repeat(5000)}`,
  });
  execFileSync("mkfifo", [join(home.project, "pipe")]);
  for (const [input, message] of [
    [{ pattern: "(a" }, /pattern is not valid.*unclosed group/s],
    [{ pattern: "(a)\\1" }, /backreferences are not supported$/],
    [{ pattern: "a\\nb" }, /line break/],
    [{ pattern: "((a{1000}){1000}){1000}" }, /size limit/],
    [{ glob: "[a" }, /glob is not valid/],
    [{ path: "gone" }, /There is no file/],
    [{ pattern: "a", path: "pipe" }, /not a regular file/],
  ] as const)
    expect(await call("file_search", input)).toMatchObject({
      status: "refused",
      truncated: false,
      message: matching(message),
    });
  expect(await call("file_search", { pattern: "^(a+)+$" })).toMatchObject({ text: "", message: matching(/Nothing/) });
  expect(await call("file_search", { pattern: "hit" })).toMatchObject({ truncated: true, matches: 200 });
  expect(await found({ pattern: "needle" })).toMatch(/^long\.js:1:…é{100}needlex{194}…$/);
});
