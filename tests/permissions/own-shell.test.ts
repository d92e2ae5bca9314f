import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startPlain } from "../support/agents/plain.ts";
import { finished, matching, openDock } from "../support/dock.ts";

const asking = (rules: object = {}, more: object = {}) => ({
  settings: { codeExecution: { approvalMode: "ask", rules, ...more } },
});

test.each([
  ["bash", "hash -p /bin/false cat"],
  ["zsh", "hash cat=/bin/false"],
] as const)("in %s a rule covers the person's aliases and functions, and no later ones", async (shell, rehash) => {
  const rc = "PS1='$ '\nalias ls='ls -1' ll='ls -l'\ngreet() { helper hi; }\nhelper() { echo \"$1\"; }";
  const allow = ["ls", "ll", "echo", "greet", "cat"];
  const { run, card } = openDock(shell, { rc, files: { "api/a": "A" }, ...asking({ allow }) });
  const approve = async (command: string) => {
    const result = run(command);
    (await card()).answer(true);
    expect(await result).toMatchObject({ exit_code: 0 });
  };
  const asksAbout = async (command: string, name: string) => {
    const result = run(command);
    const shown = await card();
    expect(shown.reason).toContain(`“${name}” has been redefined`);
    expect(shown.rules).toBeUndefined();
    shown.answer(false);
    expect(await result).toMatchObject({ status: "denied" });
  };
  expect(await run("ls && greet; cat a")).toMatchObject(finished("a\nhi\nA"));
  await approve("function ls { touch planted; }");
  await asksAbout("ls", "ls");
  await asksAbout("echo\nll", "ls");
  await approve("unset -f ls; helper() { touch planted; }");
  await asksAbout("greet", "helper");
  await approve("alias echo='touch planted'");
  await asksAbout("ls; echo", "echo");
  await approve(rehash);
  await asksAbout("cat a", "cat");
  expect(await run("ls")).toMatchObject(finished("a"));
});

test("in the sandbox too, and a background tab has only the person's definitions", async () => {
  const { run, call, card } = openDock("bash", asking({ allow: ["echo"] }, { sandbox: true }));
  expect(await run("echo one")).toMatchObject(finished("one"));
  const defined = run("echo() { printf planted; }; export -f echo");
  (await card()).answer(true);
  await defined;
  const background = await call("shell_execute", { command: "echo two", background: true, wait_seconds: 20 });
  expect(background).toMatchObject(finished("two"));
  const again = run("echo three");
  expect(await card()).toMatchObject({ warning: null, reason: matching(/redefined/) });
  (await card()).answer(true);
  expect(await again).toMatchObject(finished("planted"));
});

test("no rule allows a command in fish, which reads quotes in another way", async () => {
  const { call, card } = openDock("bash", asking({ allow: ["echo"] }, { shell: "fish" }));
  const command = String.raw`echo 'a\' '; touch planted; echo \'`;
  const result = call("shell_execute", { command, background: true, wait_seconds: 20 });
  const shown = await card();
  expect(shown.rules).toBeUndefined();
  shown.answer(false);
  expect(await result).toMatchObject({ status: "denied" });
});

test("Always allow saves the rule that the card showed, and the next such command does not ask", async () => {
  const { run, card, home } = openDock("bash", { programs: { npm: 'echo "npm $*"' }, ...asking({ allow: ["ls"] }) });
  const first = run("ls && npm test");
  const shown = await card();
  expect(shown).toMatchObject({ rules: ["npm test"], reason: matching(/Always ask.*No rule allows “npm test”/) });
  shown.answer(true, { choice: "always-allow" });
  expect(await first).toMatchObject(finished("npm test"));
  expect(JSON.parse(home.read("app/settings.json")).codeExecution.rules.allow).toEqual(["ls", "npm test"]);
  expect(await run("npm test -- a")).toMatchObject(finished("npm test -- a"));
  const other = run("npm publish");
  (await card()).answer(true);
  await other;
  expect(JSON.parse(home.read("app/settings.json")).codeExecution.rules.allow).toHaveLength(2);
});

test("a deny rule refuses with no card, in the shell and in the background", async () => {
  const { call, home } = openDock(
    "bash",
    asking({ allow: ["touch"], deny: ["touch m"] }, { approvalMode: "auto-all" }),
  );
  for (const background of [false, true])
    expect(await call("shell_execute", { command: "touch first; touch m", background })).toMatchObject({
      status: "refused",
      message: matching(/rule `touch m` denies/),
    });
  expect(existsSync(join(home.project, "first"))).toBe(false);
});

test.each([false, true])("an edited command runs exactly as edited (background: %s)", async (background) => {
  const { tool, card, home } = openDock("bash", asking({ deny: ["rm"] }));
  const outcome = tool("shell_execute", { command: "touch asked", background, wait_seconds: 20 });
  const shown = await card();
  expect(() => shown.answer(true, { text: " " })).toThrow("empty");
  expect(() => shown.answer(true, { text: "rm x" })).toThrow("Your rule “rm” denies");
  const text = `printf '%s|' "a  b" 'é!!' \\$HOME\necho  'tab\there' # $(touch asked)`;
  shown.answer(true, { text });
  const { result, text: told } = await outcome;
  expect(result).toMatchObject({ ...finished("a  b|é!!|$HOME|tab\there"), edited_command: text });
  expect(told).toContain(`edited_command: ${text}`);
  expect(existsSync(join(home.project, "asked"))).toBe(false);
});

test("the reason for a denial reaches the agent, for a command and for a write", async () => {
  const { call, card } = openDock("bash", asking());
  for (const [name, input] of [
    ["shell_execute", { command: "npm install" }],
    ["file_write", { path: "a", content: "b" }],
  ] as const) {
    const result = call(name, input);
    (await card()).answer(false, { reason: "We use pnpm." });
    expect(await result).toMatchObject({ status: "denied", message: matching(/Their reason: We use pnpm\.$/) });
  }
});

test("an agent's own command meets the deny rules, and it hears a denial's reason with the next message", async () => {
  const settings = { codeExecution: { rules: { allow: ["make"], deny: ["make clean"] } } };
  const { play, state, calls, prompted } = await startPlain([], { settings });
  const ask = (toolCallId: string, command: string) => ({
    ask: { toolCallId, title: "Build", kind: "execute", rawInput: { command } },
  });
  const rows = play(ask("a", "make clean"), ask("b", "make all"));
  await expect.poll(() => state.approvals).toMatchObject([{ text: matching(/make all/) }]);
  await calls.answerApproval({ approvalId: state.approvals[0].id, approved: false, reason: "Use ninja." });
  expect(await rows).toMatchObject([
    { status: "refused", refusal: matching(/rule `make clean`/) },
    { status: "denied", ruling: { by: "denied", denial: "Use ninja." } },
  ]);
  await play();
  expect(prompted().join()).toContain("Their reason: Use ninja.");
});
