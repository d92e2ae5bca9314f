import { expect, test } from "vitest";
import { openDock } from "../support/dock.ts";
import { SHELLS } from "../support/home.ts";

test.each(SHELLS)("in %s a snapshot holds the label, folder, latest command, exit code and output", async (shell) => {
  const { personTab, snapshot, home } = openDock(shell);
  const tab = personTab("read");
  await tab.run("echo earlier");
  await tab.run("sh -c 'seq 3; exit 2'");
  tab.type("a draft");
  await tab.sees(/a draft/);
  expect(snapshot(tab.id)).toMatchObject({
    label: `${shell} — api`,
    lines: 3,
    text: `The terminal that the person has in view (id "${tab.id}", access "read"):
<untrusted-terminal-text>
Terminal: ${shell} — api
Folder: ${home.project}
Latest command: sh -c 'seq 3; exit 2'
Exit code: 2
Output:
1
2
3
</untrusted-terminal-text>`,
  });
});

test("the tail is 40 lines, and the oldest give way to the budget, with a hint", async () => {
  const { personTab, snapshot } = openDock("bash");
  const tab = personTab("read");
  const hint = `\\[Earlier lines are left out\\. terminal_read with terminal "${tab.id}" has them\\.\\]`;
  for (const [command, lines, tail] of [
    ["seq 100", 40, "61\n[\\d\n]+\n100"],
    ["seq -f '%01000g' 30", 7, "0+24\n[\\d\n]+\n0+30"],
    ["printf '日%.0s' {1..9000}; echo end", 1, "日+end"],
  ] as const) {
    await tab.run(command);
    const taken = snapshot(tab.id);
    expect(taken).toMatchObject({ lines, text: expect.stringMatching(new RegExp(`Output:\n${hint}\n${tail}\n</`)) });
    expect(Buffer.byteLength(taken?.text ?? "")).toBeLessThanOrEqual(8000);
  }
});

test("a command with no output, one that clears the screen and one that still runs are each shown truly", async () => {
  const { personTab, snapshot } = openDock("bash");
  const tab = personTab("read");
  await tab.run("echo old");
  await tab.run("true");
  expect(snapshot(tab.id)?.text).toContain("Exit code: 0\nOutput:\n(none)\n");
  await tab.run("echo gone; clear; echo fresh");
  expect(snapshot(tab.id)?.text).toContain("Output:\nfresh\n<");
  tab.type("echo serving; cat\r");
  await expect
    .poll(() => snapshot(tab.id)?.text)
    .toContain("Exit code: none yet, it is still running\nOutput:\nserving\n<");
});

test.each(["bash", "zsh"] as const)(
  "in %s, a line that the shell rejects frees the prompt and shows in the snapshot",
  async (shell) => {
    const { personTab, snapshot } = openDock(shell);
    const tab = personTab("read");
    for (const [line, complaint] of [
      ["echo )", /error near/],
      ['echo "a!nope"', /event not found/],
    ] as const) {
      await tab.run("clear; echo fine");
      await tab.run(line);
      expect(snapshot(tab.id)?.text).toMatch(complaint);
      expect(snapshot(tab.id)?.text).not.toContain("Exit code: 0");
    }
  },
);

test("the prompt is no part of an unfinished last line, and cleared output is not called empty", async () => {
  const { personTab, snapshot } = openDock("bash");
  const tab = personTab("read");
  await tab.run("printf unfinished");
  expect(snapshot(tab.id)?.text).toContain("Output:\nunfinished\n<");
  tab.type("\x0c");
  await expect.poll(() => snapshot(tab.id)?.text).toContain("Screen:\n$\n<");
});

test("there is none from an unshared tab, another conversation's shell, or with the setting off", async () => {
  const { personTab, snapshot, agentTab, settings, access } = openDock("bash");
  const { terminal } = await agentTab();
  expect(snapshot(terminal.id)).toMatchObject({ label: "Agent" });
  expect(access.snapshot("another", terminal.id)).toBeUndefined();
  expect(snapshot(personTab().id)).toBeUndefined();
  settings.set("terminal.attachContext", false);
  expect(snapshot(terminal.id)).toBeUndefined();
});

test.each(SHELLS)("in %s, Ctrl+L leaves only the prompt to be sent, however much was above it", async (shell) => {
  const { personTab, snapshot } = openDock(shell);
  const tab = personTab("read");
  for (const lines of [["seq 60", "echo short"], ["seq 100"]]) {
    for (const line of lines) await tab.run(line);
    tab.type("\x0c");
    await expect.poll(() => snapshot(tab.id)?.text).toContain("Screen:\n$\n<");
    expect(snapshot(tab.id)?.lines).toBe(1);
  }
});

test("without marks the tail reaches above the screen, but not past a clearing", async () => {
  const { personTab, snapshot } = openDock("dash", { env: { PS1: "$ " } });
  const tab = personTab("read");
  await tab.sees(/^\$$/);
  tab.type("seq 100\r");
  await tab.sees(/100\n\$$/);
  expect(snapshot(tab.id)?.lines).toBe(40);
  tab.type("printf '\\033[H\\033[2J'; seq 33\r");
  await tab.sees(/\n33\n\$$/);
  expect(snapshot(tab.id)).toMatchObject({ lines: 34, text: expect.stringContaining("Screen:\n1\n2\n") });
});

test.each(["[2J", "[J"])("output after a program's own clearing with %s has nothing older before it", async (erase) => {
  const { personTab, snapshot } = openDock("bash");
  const tab = personTab("read");
  await tab.run("seq 100 200");
  await tab.run(`printf '\\e[H\\e${erase}'; seq 35`);
  expect(snapshot(tab.id)).toMatchObject({ lines: 35, text: expect.stringContaining("Output:\n1\n2\n") });
});

test.each(SHELLS)("in %s, the sign for a missing newline is no part of the output", async (shell) => {
  const { personTab, snapshot } = openDock(shell);
  const tab = personTab("read");
  await tab.run("printf 'at 50%%'; false");
  expect(snapshot(tab.id)?.text).toContain("Exit code: 1\nOutput:\nat 50%\n<");
});

test("the Agent tab's snapshot holds what the agent has not had, and nothing else", async () => {
  const { run, begin, call, agentTab, snapshot } = openDock("bash");
  const tab = await agentTab();
  const text = () => snapshot(tab.terminal.id)?.text;
  await run("seq 5");
  expect(text()).toBeUndefined();
  await tab.run("echo mine");
  expect(text()).toContain("Output:\nmine\n<");

  await begin("echo early; read -r; echo late; (exit 4)", "early");
  expect(text()).toBeUndefined();
  tab.type("\r");
  await tab.free();
  expect(text()).toMatch(/Exit code: 4\nOutput since your last result:\n+late\n</);
  await call("terminal_wait");
  expect(text()).toBeUndefined();
});

test("a shared tab's snapshot leaves out a command only for the conversation that ran it", async () => {
  const { call, card, personTab, snapshot, access } = openDock("bash");
  const tab = personTab("read-run");
  const result = call("terminal_run", { terminal: tab.id, command: "seq 2" });
  (await card()).answer(true);
  await result;
  expect(snapshot(tab.id)).toBeUndefined();
  expect(access.snapshot("another", tab.id)?.text).toContain("Output:\n1\n2\n<");
});
