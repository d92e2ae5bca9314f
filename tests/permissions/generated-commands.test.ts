import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { decide } from "../../src/access/decide.ts";
import { loadCommandReader } from "../../src/access/rules/command-line.ts";
import { shellQuoted } from "../../src/common/text.ts";
import { parseSettings } from "../../src/store/settings-text.ts";
import { makeHome } from "../support/home.ts";

const SEED = Number(process.env.TANDEM_TEST_SEED ?? 20);
const LINES = Number(process.env.TANDEM_TEST_RUNS ?? 4000);
vi.setConfig({ testTimeout: Math.max(90_000, LINES * 20) });
const RULES = { allow: ["echo", "ls", "git status"], deny: ["ls secret"] };
const STAND_IN = '#!/bin/sh\nprintf "%s|%s|%s\\0" "$LINE" "${0##*/}" "$1" >>"$HOME/started"';

const oneOf = (...texts: string[]) => fc.constantFrom(...texts);
const mostly = (common: fc.Arbitrary<string>, rare: fc.Arbitrary<string>) =>
  fc.oneof({ arbitrary: common, weight: 9 }, { arbitrary: rare, weight: 1 });

const program = mostly(
  oneOf("ls", "echo", "git status", "'ls'", "l\\s", 'git "status"'),
  oneOf("rm", "\\rm", "git push", "git -c a=b status", "PATH=. ls", "ls secret", "$V", "eval rm", "! rm", "time rm"),
);
const argument = mostly(
  oneOf("-l", "rm", "'a;rm'", '"a|rm"', "'$(rm)'", '"\\$(rm)"', "\\;rm", "$V", '"$V"', "*", "a#b", "2>&1", "'\nrm'"),
  oneOf("$(rm)", "`rm`", '"$(rm)"', "<(rm)", ">f", "${U:-$(rm)}", "$((a[$(rm)]))", "<<E\n$(rm)\nE\n", "{Z..a}rm{Z..a}"),
);
const simple = fc.tuple(program, fc.array(argument, { maxLength: 3 })).map(([name, rest]) => [name, ...rest].join(" "));
const joint = oneOf("; ", " && ", " || ", " | ", " & ", "\n", " # rm\n", " &&\n", " \\\n; ", "|", "\n\n");
const part = fc.oneof({ arbitrary: simple, weight: 5 }, { arbitrary: simple.map((text) => `(${text})`), weight: 1 });
const whole = fc
  .tuple(part, fc.array(fc.tuple(joint, part), { maxLength: 2 }))
  .map(([first, rest]) => first + rest.flat().join(""));
/** Put anywhere, these make the lines on which a grammar and a shell may disagree. */
const splinter = oneOf(..."\\\n'\"#;&|(){}[]$`<>=! \t\r", "\\\n", "\n\\", "\\ ", " rm ", "\nrm", "$'", "\n\\rm ");
const line = fc
  .tuple(whole, fc.array(fc.tuple(fc.nat(), splinter), { maxLength: 2 }))
  .map(([text, splinters]) =>
    splinters.reduce(
      (so, [at, piece]) => so.slice(0, at % (so.length + 1)) + piece + so.slice(at % (so.length + 1)),
      text,
    ),
  );

const PREAMBLES = {
  bash: 'enable -n echo; command_not_found_handle() { unknown "$1"; }',
  zsh: 'disable echo; setopt shwordsplit nonomatch noequals; command_not_found_handler() { unknown "$1"; }',
};

/** Each program that the lines start, as [line, name, first argument], and the files that they leave. */
function runAll(shell: keyof typeof PREAMBLES, lines: string[]) {
  const programs = Object.fromEntries(["ls", "echo", "git", "rm", "unknown"].map((name) => [name, STAND_IN]));
  const home = makeHome({ programs, files: { "api/rm": "" } });
  const runs = lines.map((text, index) => `(export LINE=${index}; eval ${shellQuoted(text)}; wait) </dev/null`);
  home.write("script", [PREAMBLES[shell], "V='rm x'", ...runs, ":"].join("\n"));
  // The output is a pipe, so this also waits for whatever a line leaves in the background.
  execFileSync(`/bin/${shell}`, [join(home.path, "script")], {
    cwd: home.project,
    env: { ...home.env, PATH: join(home.path, "bin") },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const records = home.read("started").split("\0").slice(0, -1);
  const started = records
    .map((record) => record.split("|"))
    .map(([at, name, first]) => [lines[Number(at)], name, first]);
  return { started, files: readdirSync(home.project) };
}

const isAllowed = ([, name, first]: string[]) =>
  name === "echo" || (name === "ls" && first !== "secret") || (name === "git" && first === "status");

const read = await loadCommandReader();
const settings = parseSettings(JSON.stringify({ codeExecution: { approvalMode: "ask", rules: RULES } }));
const lines = [...new Set(fc.sample(line, { seed: SEED, numRuns: LINES }))];
const approved = lines.filter(
  (text) => decide(settings, { kind: "type-own", text, line: read(text) }).verdict === "allow",
);

test.each(["bash", "zsh"] as const)("in %s, whatever the rules approve starts only allowed programs", (shell) => {
  expect(approved.length).toBeGreaterThan(lines.length / 10);
  const { started, files } = runAll(shell, approved);
  expect(started.length).toBeGreaterThan(approved.length);
  expect(started.filter((record) => !isAllowed(record))).toEqual([]);
  expect(files).toEqual(["rm"]);
});

test("the stand-ins do record what the rules would not approve", () => {
  const { started, files } = runAll("bash", ["echo $(rm)", "git push", "other", "ls >f"]);
  expect(started.filter((record) => !isAllowed(record)).map(([, name]) => name)).toEqual(["rm", "git", "unknown"]);
  expect(files).toEqual(["f", "rm"]);
});
