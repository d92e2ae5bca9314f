import { describe, expect, test } from "vitest";
import type { Terminal } from "../../src/terminal/terminal.ts";
import { openDock } from "../support/dock.ts";
import { SHELLS } from "../support/home.ts";

const MAKEFILE = `all:\ta b\n\tcc -o all a b \n\n\t${"x".repeat(111)}\t\tend`;
const copy = (terminal: Terminal, index = -1) => terminal.printedOutput(terminal.bars.at(index)?.commandId ?? "");

describe.each(SHELLS)("in %s", (shell) => {
  test.each(["person", "agent"])("a copy of the %s's command is what the program printed", async (owner) => {
    const { run, agentTab } = openDock(shell, { files: { "api/Makefile": MAKEFILE } });
    const tab = await agentTab();
    for (const [command, text] of [
      ["cat Makefile", MAKEFILE],
      ["printf 'no newline'", "no newline"],
      ["printf '100%%'", "100%"],
      ["printf '%0120d' 0", "0".repeat(120)],
      ["printf '1/2\\r2/2\\n'", "2/2"],
      ["echo stale; clear; printf 'a\\tb\\n'", "a\tb"],
    ]) {
      await (owner === "agent" ? run(command) : tab.run(command));
      expect(copy(tab.terminal), command).toEqual({ text, isWhole: true });
    }
  });
});

test("an earlier command's copy survives a resize, and a running one's grows", async () => {
  const tab = openDock("bash").personTab();
  await tab.run("printf 'a\\tb\\n'");
  tab.terminal.resize({ cols: 40, rows: 10 });
  tab.type("printf 'c\\td\\n'; cat\r");
  await expect.poll(() => copy(tab.terminal)?.text).toBe("c\td");
  expect(copy(tab.terminal, 0)?.text).toBe("a\tb");
  tab.terminal.clear();
  tab.type("more\r");
  await expect.poll(() => copy(tab.terminal)?.text).toMatch(/^(more\n?)+$/);
});

test("after a flood, a copy is what the scrollback holds and says so, and the next is exact again", async () => {
  const tab = openDock("bash", { settings: { terminal: { scrollbackLines: 100 } } }).personTab();
  await tab.run("seq -f '%099.0f' 50000");
  expect(copy(tab.terminal)).toEqual({ text: expect.stringMatching(/^0+498\d\d\n[\d\n]+50000$/), isWhole: false });
  await tab.run("printf 'é\\t%s\\n' {1..300}");
  expect(copy(tab.terminal)?.text).toBe(Array.from({ length: 300 }, (_, index) => `é\t${index + 1}`).join("\n"));
});

test("zsh's sign is still drawn, and a command that replaces it is copied without it", async () => {
  const tab = openDock("zsh").personTab();
  await tab.run("printf one");
  await tab.sees(/\none[%#]\n\$$/);
  await tab.run("PROMPT_EOL_MARK='<cut>'; printf two");
  await tab.sees(/\ntwo<cut>\n\$$/);
  expect(copy(tab.terminal)?.text).toBe("two");
});
