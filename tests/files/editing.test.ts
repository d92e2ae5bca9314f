import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { matching, openDock } from "../support/dock.ts";

const refused = (message: RegExp) => ({ status: "refused", message: matching(message) });
const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, "utf16le");

test("a file is created with its folders, read and edited, and the model is not sent the diff", async () => {
  const { call, tool, home } = openDock("bash");
  expect(await call("file_write", { path: "src/deep/a.js", content: "one\ntwo\nthree\n" })).toMatchObject({
    change: { created: true, added: 3, removed: 0 },
  });
  const { result, text } = await tool("file_edit", {
    path: `${home.project}/src/deep/a.js`,
    old_text: "two",
    new_text: "$& 2",
  });
  expect(result.change.hunks).toEqual([{ oldStart: 1, newStart: 1, lines: [" one", "-two", "+$& 2", " three"] }]);
  expect(text).toBe(`status: ok\npath: ${home.project}/src/deep/a.js\nmessage: Changed the file: +1 -1 lines.`);
  expect(await call("file_read", { path: "src/deep/a.js", first_line: 2, lines: 1 })).toMatchObject({
    text: "$& 2\n",
    total_lines: 3,
    message: matching(/first_line 3/),
  });
});

test.each([
  ["CRLF", (text: string) => Buffer.from(text.replaceAll("\n", "\r\n"))],
  ["UTF-8 with a byte order mark", (text: string) => Buffer.from(`\ufeff${text}`)],
  ["UTF-16", (text: string) => utf16(text.replaceAll("\n", "\r\n"))],
  ["big-endian UTF-16", (text: string) => utf16(text).swap16()],
  ["Latin-1", (text: string) => Buffer.from(text, "latin1")],
])("a file in %s stays so", async (_name, encode) => {
  const { call, home } = openDock("bash");
  const path = join(home.project, "a.txt");
  writeFileSync(path, encode("café\nold\nlines\nend"));
  expect(await call("file_read", { path })).toMatchObject({ text: "café\nold\nlines\nend" });
  await call("file_edit", { path, old_text: "old\nlines\n", new_text: "néw\n\n" });
  expect(readFileSync(path)).toEqual(encode("café\nnéw\n\nend"));
  await call("file_write", { path, content: "à\nb\n" });
  expect(readFileSync(path)).toEqual(encode("à\nb\n"));
});

test("an edit keeps mixed line endings and permissions, and replaces the file in one step", async () => {
  const { call, home } = openDock("bash");
  const path = join(home.project, "run.sh");
  writeFileSync(path, "x\r\nb\nx\r\nd\n");
  chmodSync(path, 0o751);
  const { ino } = statSync(path);
  await call("file_edit", { path, old_text: "x", new_text: "y", replace_all: true });
  expect([home.read("api/run.sh"), statSync(path).mode & 0o777]).toEqual(["y\r\nb\ny\r\nd\n", 0o751]);
  expect(statSync(path).ino).not.toBe(ino);
  expect(readdirSync(home.project)).toEqual(["run.sh"]);
});

test("edits that overlap in time are all kept", async () => {
  const { call, home } = openDock("bash", { files: { "api/a": "a b c d" } });
  await Promise.all(
    [..."abcd"].map((letter) => call("file_edit", { path: "a", old_text: letter, new_text: letter.toUpperCase() })),
  );
  expect(home.read("api/a")).toBe("A B C D\n");
});

test("of edits that reach one file by several names at once, exactly those reported as done are in it", async () => {
  const { call, home } = openDock("bash", { files: { "api/file": "a b c d e f" } });
  const letters = [..."abcdef"];
  for (const letter of letters) symlinkSync("file", join(home.project, letter));
  const results = await Promise.all(
    letters.map((letter) => call("file_edit", { path: letter, old_text: letter, new_text: letter.toUpperCase() })),
  );
  const expected = letters.map((letter, index) => (results[index].status === "ok" ? letter.toUpperCase() : letter));
  expect(home.read("api/file")).toBe(`${expected.join(" ")}\n`);
  expect(expected).not.toEqual(letters);
});

test("text that matches at overlapping places is refused", async () => {
  const { call } = openDock("bash", { files: { "api/a": "}\n}\n}" } });
  expect(await call("file_edit", { path: "a", old_text: "}\n}", new_text: "x" })).toMatchObject(refused(/overlap/));
});

test.each([
  ["a\rb\r", "a\nb", /carriage return alone/],
  ["a \nb \n", "a\nb", /spaces at the ends of lines/],
  ["cafe\u0301", "café", /accents/],
  ["5\u00a0€", "5 €", /no-break/],
  ["\tx = 1", "    x = 1", /tabs/],
  ["", "a", /is empty/],
  ["a", "b", /Read the file again/],
])("in %j, a miss of %j names its cause", async (content, old_text, cause) => {
  const { call, home } = openDock("bash");
  home.write("api/a", content);
  expect(await call("file_edit", { path: "a", old_text, new_text: "x" })).toMatchObject(refused(cause));
});

test("a read says that lines end in a carriage return alone", async () => {
  const { call, home } = openDock("bash");
  home.write("api/a", "a\rb\r");
  expect(await call("file_read", { path: "a" })).toMatchObject({
    text: "a\rb\r",
    message: matching(/carriage return/),
  });
});

test("an edit of a large file has an exact diff, with the secrets masked all through it", async () => {
  const line = `A_TOKEN=${"a1B2".repeat(245)}`;
  const { call } = openDock("bash", { files: { "api/a": `${line}\n`.repeat(2000).concat("end") } });
  const { change } = await call("file_edit", { path: "a", old_text: "A_", new_text: "B_", replace_all: true });
  const lines: string[] = change.hunks[0].lines;
  expect(lines.slice(0, 2000)).toEqual(Array(2000).fill("-A_TOKEN=[masked by Tandem]"));
  const last = await call("file_edit", { path: "a", old_text: "\nend", new_text: "\nEND" });
  expect(last.change.hunks).toEqual([
    { oldStart: 1998, newStart: 1998, lines: [...Array(3).fill(" B_TOKEN=[masked by Tandem]"), "-end", "+END"] },
  ]);
});

test("what cannot be done is named, and changes nothing", async () => {
  const files = {
    "api/twice": "a a",
    "api/binary": "a\0b",
    "api/huge": "a".repeat(3 << 20),
    "api/dir/x": "",
    "api/locked": "a",
  };
  const { call, home } = openDock("bash", { files });
  writeFileSync(join(home.project, "latin"), Buffer.from("aé", "latin1"));
  chmodSync(join(home.project, "locked"), 0o444);
  execFileSync("mkfifo", [join(home.project, "pipe")]);
  const unreadable = {
    binary: /binary file/,
    huge: /too large/,
    dir: /is a folder/,
    pipe: /not a regular file/,
    absent: /There is no file/,
    "twice/x": /is a file, not a folder/,
  };
  for (const [path, message] of Object.entries(unreadable))
    expect(await call("file_read", { path })).toMatchObject(refused(message));
  for (const [path, message] of Object.entries({
    ...unreadable,
    twice: /2 times/,
    latin: /cannot hold "→"/,
    locked: /read-only/,
    "dir/x": /not in the file/,
  }))
    expect(await call("file_edit", { path, old_text: "a", new_text: "→" })).toMatchObject(refused(message));
  expect(await call("file_read", { path: "twice", first_line: 9 })).toMatchObject(refused(/ends at line 1/));
  expect([home.read("api/twice"), home.read("api/locked")]).toEqual(["a a\n", "a\n"]);
});

test("a long file comes in pages that join up, and a long line is cut", async () => {
  const text = Array.from({ length: 5000 }, (_, index) => `line ${index} of a file that is long\n`).join("");
  const { call } = openDock("bash", { files: { "api/long": text.trimEnd(), "api/wide": "w".repeat(50_000) } });
  const pages: string[] = [];
  for (let first_line = 1; first_line <= 5000; ) {
    const page = await call("file_read", { path: "long", first_line });
    pages.push(page.text);
    first_line += page.lines;
  }
  expect([pages.join(""), pages.length > 4]).toEqual([text, true]);
  expect(await call("file_read", { path: "wide" })).toMatchObject({
    text: "w".repeat(30_000),
    message: matching(/is cut/),
  });
});
