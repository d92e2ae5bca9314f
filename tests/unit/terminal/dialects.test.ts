import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { dialectOf, quoted } from "../../../src/terminal/integration/dialects.ts";
import { makeHome, SHELLS } from "../../support/home.ts";

const WORDS = ["", "two words", "it's", "C:\\", "a\\\\b", "\\'", '"$HOME" `id` $(id) $& *', "one\ntwo", "日本"];

test.each(SHELLS)("a quoted word reaches %s as it is", (shell) => {
  const script = `printf '%s\\0' ${WORDS.map(quoted).join(" ")}`;
  const printed = execFileSync(shell, ["-c", script], { env: makeHome().env, encoding: "utf8" });
  expect(printed.split("\0").slice(0, -1)).toEqual(WORDS);
});

test.each([
  ["/usr/local/bin/bash-5.2", "bash"],
  ["bash.EXE", "bash"],
  ["/bin/zsh5", "zsh"],
  ["fish", "fish"],
  ["/bin/dash", undefined],
  ["bashful", undefined],
])("the dialect of %s is %s", (program, name) => {
  expect(dialectOf(program)?.name).toBe(name);
});
