import fc from "fast-check";
import { expect, test } from "vitest";
import { hasSilentRead, isHiddenInput } from "../../../src/terminal/prompt/hidden-input.ts";

const OPTIONS = { seed: 7770, numRuns: 500 };
const [TTY, OTHER_TTY] = ["/dev/pts/1", "/dev/pts/2"];
const PASSWORD = { echo: false, canonical: true, rawEnter: false };
/** As a line editor, a full-screen program or a relay sets it. */
const RAW = { echo: false, canonical: false, rawEnter: true };
/** As bash's `read -s -n` sets it. */
const KEY_BY_KEY = { ...RAW, rawEnter: false };

/** A command line, as the foreground job of the terminal or, with `OTHER_TTY`, of one nested in it. */
function running(line: string, tty = TTY) {
  const argv = line.split(" ");
  const pid = tty === TTY ? 10 : 20;
  return { pid, name: argv[0], argv, group: pid, foregroundGroup: pid, session: pid, tty };
}

type Running = ReturnType<typeof running>;

function judge(
  mode,
  processes: Running[],
  { beforeCursor = "", outside = [], otherMode = RAW, waits = true, ...rest } = {},
) {
  return isHiddenInput(
    { mode, tty: TTY, rootPid: 1, beforeCursor, ...rest },
    {
      processTree: (root) => (root === 1 ? [...processes] : outside),
      processesHolding: (_tty, name) => outside.filter((one) => name.test(one.name)),
      mayAwaitInput: () => waits,
      lineModeAt: () => otherMode,
    },
  );
}

test.each([
  ["ssh db1", "me@db1's password: ", true],
  ["node login.js", "? Enter your API key › ••••", true],
  ["python3 setup.py", "Passwort: ", true],
  ["ssh db1", "db1$ grep password notes", false],
  ["python3", ">>> password:", false],
  ["vim config.yml", "password: ", false],
  ["psql", "select token:", false],
])("behind %s, the line %j asks for a secret: %s", (line, beforeCursor, isHidden) => {
  expect(judge(RAW, [running(line)], { beforeCursor })).toBe(isHidden);
});

test("a shell that takes keys one by one hides them, unless it is its line editor or is at work", () => {
  const script = [running("bash ask.sh")];
  expect(judge(KEY_BY_KEY, script)).toBe(true);
  expect(judge(RAW, script)).toBe(false);
  expect(judge(KEY_BY_KEY, script, { waits: false })).toBe(false);
  // It is handling a key just now.
  expect(judge(KEY_BY_KEY, script, { waits: false, wasHidden: true })).toBe(true);
  expect(judge(KEY_BY_KEY, [running("less log")])).toBe(false);
});

test("every read of fish's counts, but not its own prompt", () => {
  expect(judge(RAW, [running("fish -i")], { busyShellPid: 10 })).toBe(true);
  expect(judge(RAW, [running("fish ask.fish")])).toBe(true);
  expect(judge(RAW, [running("fish -i")])).toBe(false);
});

test("a prompt is found on a nested terminal, in a multiplexer's pane, and in pinentry", () => {
  const nested = [running("script"), running("su", OTHER_TTY)];
  expect([PASSWORD, RAW].map((otherMode) => judge(RAW, nested, { otherMode }))).toEqual([true, false]);
  const outside = [running("tmux", OTHER_TTY)];
  expect([PASSWORD, RAW].map((otherMode) => judge(RAW, [running("tmux")], { outside, otherMode }))).toEqual([
    true,
    false,
  ]);
  expect(judge(RAW, [running("gpg -d")], { outside: [running("pinentry-curses")] })).toBe(true);
  expect(judge(RAW, [running("gpg -d")])).toBe(false);
});

test("where no process can be seen, a mode that a shell's read would set counts", () => {
  expect([judge(KEY_BY_KEY, []), judge(RAW, [])]).toEqual([true, false]);
});

const modes = fc.record({ echo: fc.boolean(), canonical: fc.boolean(), rawEnter: fc.boolean() });
const programs = fc.array(fc.constantFrom("bash", "bash a.sh", "fish -c x", "vim", "ssh db1", "tmux", "node"), {
  maxLength: 3,
});
const evidence = fc.record({
  beforeCursor: fc.constantFrom("", "$ ", "Password: ", "read> "),
  otherMode: modes,
  waits: fc.boolean(),
  wasHidden: fc.boolean(),
});

test("echo settles it one way, and line buffering without echo the other, whatever else is seen", () => {
  fc.assert(
    fc.property(modes, programs, evidence, (mode, lines, rest) => {
      const processes = lines.map((line) => running(line));
      expect(judge({ ...mode, echo: true }, processes, rest)).toBe(false);
      expect(judge({ ...mode, echo: false, canonical: true }, processes, rest)).toBe(true);
    }),
    OPTIONS,
  );
});

test("a further sign of a secret never turns a yes into a no", () => {
  fc.assert(
    fc.property(modes, programs, evidence, (mode, lines, rest) => {
      const processes = lines.map((line) => running(line));
      if (!judge(mode, processes, rest)) return;
      const signs = [
        { wasHidden: true },
        { waits: true },
        { beforeCursor: "Password: " },
        { outside: [running("pinentry")] },
      ];
      for (const sign of signs) expect(judge(mode, processes, { ...rest, ...sign })).toBe(true);
    }),
    OPTIONS,
  );
});

test.each([
  ["read -s key", true],
  ["cd x && read -rsp 'Key: ' key", true],
  ["read -r line; ls -s", false],
  ["thread -s", false],
])("%j has a silent read: %s", (line, isSilent) => {
  expect(hasSilentRead(line)).toBe(isSilent);
});
