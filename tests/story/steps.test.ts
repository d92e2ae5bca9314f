import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Output } from "../../src/terminal/command/output.ts";
import { findFirstError } from "../../src/ui/chat/tool-rows/first-error.ts";
import { describeGroup, groupSteps } from "../../src/ui/chat/tool-rows/steps.ts";

/** What the real programs printed on a terminal of 120 columns. */
const RUNS = JSON.parse(readFileSync(new URL("../fixtures/failed-runs.json", import.meta.url), "utf8"));
const NOTICE = "\nnpm notice\nnpm notice New major version of npm available!\n";

function lineFor(text: string) {
  const { from, to, isError } = findFirstError(text);
  return { line: text.slice(from, to), isError };
}

test.each([
  ["node-test", /^✖ rounds the total/],
  ["node-tap", /^not ok 14 - rounds the total/],
  ["vitest", /FAIL .* rounds the total/],
  ["node-crash", /^TypeError: Cannot read/],
  ["npm-script", /^npm error Missing script/],
  ["tsc", /^a\.ts:1:7 - error TS2322/],
  ["make", /^errors\.c:4:10: error:/],
  ["cargo-build", /^error\[E0308\]/],
  ["cargo-test", /^thread 'rounds'.* panicked/],
  ["pytest", /^E +assert 0\.3/],
  ["python", /^KeyError: 'port'/],
])("the first error of %s", (name, wanted) => {
  const output = new Output(120);
  output.write(RUNS[name] + NOTICE);
  expect(lineFor(output.slice(0, output.length))).toEqual({ line: expect.stringMatching(wanted), isError: true });
});

test("with no error to be recognised, it is the last line that says anything", () => {
  const output = `checked src/errors.ts\n0 errors\nerrors: 0\n3 files differ${NOTICE}`;
  expect(lineFor(output)).toEqual({ line: "3 files differ", isError: false });
});

const tool = (id: string, name: string, result: object | undefined, rest = {}) => ({
  kind: "tool",
  id,
  name,
  outcome: result && { result },
  ...rest,
});
const ran = (id: string, result = {}, rest = {}) =>
  tool(id, "shell_execute", { status: "finished", exit_code: 0, ...result }, { progress: { command: id }, ...rest });
const file = (name: string, path: string, result = {}) => tool(name + path, name, { status: "ok", path, ...result });
const action = (id: string, rest = {}) => ({
  ...{ kind: "action", id, category: "execute", status: "done", input: id, paths: [], changes: [] },
  ...rest,
});
const news = (id: string, rest = {}) => ({ kind: "news", id, event: "ended", exitCode: 0, ...rest });
const runsOf = (rows, apart = "") =>
  groupSteps(rows, (id) => id === apart).map((run) => run.map(({ id }) => id).join(" "));

test("finished steps make a run with the reasoning before them, but one alone does not", () => {
  const thought = (id: string) => ({ kind: "reasoning", id });
  const rows = [thought("r1"), ran("a"), thought("r2"), action("b"), news("c"), thought("r3")];
  expect(runsOf(rows)).toEqual(["r1 a r2 b c", "r3"]);
  expect(runsOf(rows, "b")).toEqual(["r1", "a", "r2", "b", "c", "r3"]);
});

test.each([
  tool("x", "shell_execute", undefined),
  ran("x", { exit_code: 2 }),
  ...["running", "hidden_input", "busy", "refused", "denied", "interrupted"].map((status) => ran("x", { status })),
  ran("x", {}, { changed: { files: 0, notes: ["It cannot be undone."] } }),
  tool("x", "sandbox_request", { status: "ok" }),
  ...["running", "failed", "refused", "denied", "interrupted"].map((status) => action("x", { status })),
  ...[{ exitCode: 1 }, { woke: true }, { event: "waiting", exitCode: null }].map((rest) => news("x", rest)),
  { kind: "assistant", id: "x" },
])("no group takes %j", (row) => {
  expect(runsOf([ran("a"), ran("b"), row, ran("c"), ran("d")])).toEqual(["a b", "x", "c d"]);
});

test("a group says what was done, and has a sign for all that the person would want to know", () => {
  const change = { added: 2, removed: 1 };
  const rows = [
    ran("ls", { masked: 2 }),
    ran("make", {}, { changed: { files: 3, ...change }, ruling: { by: "approved" } }),
    ran("id", {}, { progress: { command: "id", isUnsandboxed: true } }),
    action("pwd"),
    ...["a", "b", "c", "a"].map((path) => file("file_read", path)),
    ...["a", "b"].map((path) => file("file_edit", path, { change })),
  ];
  const { signs, ...rest } = describeGroup(rows);
  expect(rest).toEqual({
    words: "Ran 4 commands, read 3 files, edited 2",
    commands: ["ls", "make", "id", "pwd"],
    lines: { added: 6, removed: 3 },
  });
  expect(signs.map(({ text }) => text)).toEqual([
    "1 not sandboxed",
    "1 outside Tandem",
    "1 approved by you",
    "2 secrets masked",
    "1 command changed files",
  ]);
});
