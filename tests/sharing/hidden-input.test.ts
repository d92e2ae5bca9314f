import { spawnSync } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { matching, openDock } from "../support/dock.ts";
import type { Shell } from "../support/home.ts";

const IS_ROOT = process.getuid?.() === 0;
// sudo never asks root. Nobody answers these prompts: each is ended by closing its terminal.
const SUDO = `${IS_ROOT ? "setpriv --reuid=65534 --regid=65534 --clear-groups " : ""}sudo -k true`;
const GPG = "gpg -q --symmetric -o /dev/null /dev/null";
const READ = `bash -c "read -s -p 'Say it ' x"`;
const TMUX = "tmux -f /dev/null -L inner new";

const PROMPTS: [string, Shell | "dash", string, RegExp][] = [
  ["read -s", "bash", "read -s -p 'Say it ' x", /^Say it$/m],
  ["read -s", "zsh", "read -s 'x?Say it '", /^Say it$/m],
  ["read -s -n", "bash", "read -s -n 8 -p 'Say it ' x", /^Say it$/m],
  [
    "read -s -n with a timeout, in a script",
    "zsh",
    `echo "read -s -t 600 -n 8 -p 'Say it ' x" >ask; bash ask`,
    /^Say it$/m,
  ],
  ["read -s -k", "zsh", "read -s -k 8 'x?Say it '", /^Say it$/m],
  ["fish's read -s", "fish", "read -s -P 'Say it ' x", /^Say it$/m],
  ["fish's read -s, in a script", "bash", `fish -c "read -s -P 'Say it ' x"`, /^Say it$/m],
  ["stty -echo", "dash", "stty -echo; printf 'Say it '; read x", /^Say it$/m],
  ["sudo", "bash", SUDO, /password for \S+:$/],
  ["ssh-keygen", "bash", "ssh-keygen -q -t ed25519 -f key", /passphrase.*:$/],
  ["gpg in loopback mode", "bash", GPG.replace("-q", "-q --pinentry-mode loopback"), /passphrase:$/],
  ["pinentry-curses", "bash", `GPG_TTY=$(tty) ${GPG}`, /Passphrase:/],
  ["a prompt on a nested pty", "bash", `script -qc "${READ.replaceAll('"', '\\"')}" /dev/null`, /^Say it$/m],
  [
    "a prompt on a pty that cannot be inspected, as behind ssh",
    "bash",
    'stty raw -echo; printf "me@far\'s password: "; head -c 9 >/dev/null',
    /password:$/,
  ],
  [
    "a raw prompt that wraps",
    "bash",
    "stty raw -echo; printf 'Enter passphrase for %0130d: ' 0; head -c 9 >/dev/null",
    /0:$/,
  ],
  [
    "a Node prompt",
    "bash",
    `node -e 'process.stdin.setRawMode(true).resume(); process.stdout.write("? API key: [input is hidden] ")'`,
    /hidden\]$/,
  ],
  ["a prompt in tmux", "bash", `${TMUX} ${READ}`, /^Say it$/m],
  [
    "a second thread's prompt",
    "bash",
    "python3 -c 'import getpass,threading; threading.Thread(target=getpass.getpass).start()'",
    /^Password:$/m,
  ],
  IS_ROOT
    ? ["a prompt on sudo's own pty", "bash", `sudo ${READ}`, /^Say it$/m]
    : ["sudo on a nested pty (sudo's own needs root)", "bash", `script -qc '${SUDO}' /dev/null`, /password for \S+:$/],
];

function open(shell: Shell | "dash") {
  const session = openDock(shell, { files: { ".gnupg/gpg-agent.conf": "pinentry-program /usr/bin/pinentry-curses" } });
  onTestFinished(async () => {
    await session.dock.close();
    spawnSync("gpgconf", ["--kill", "all"], { env: session.home.env });
    // pinentry outlives both its terminal and its agent.
    for (const line of session.home.processes())
      if (line.includes("pinentry")) process.kill(Number.parseInt(line, 10), "SIGKILL");
    spawnSync("tmux", ["-L", "inner", "kill-server"], { env: session.home.env });
  });
  return session;
}

test("fish's read -s stays hidden while it handles each key", async () => {
  const { personTab, snapshot, dock } = open("bash");
  const tab = personTab("read");
  await tab.sees(/[$#]$/);
  tab.type(`fish -c "read -s -P 'Say it ' x"\r`);
  await tab.sees(/^Say it$/m);
  await expect.poll(() => dock.state.tabs[0].hiddenInput).toBe(true);
  for (let key = 0; key < 50; key++) {
    tab.type("x");
    for (let look = 0; look < 5; look++) expect(snapshot(tab.id)).toBeUndefined();
  }
});

test.each(PROMPTS)("%s in %s hides a shared tab", async (_name, shell, command, prompt) => {
  const { call, personTab, snapshot, dock } = open(shell);
  const tab = personTab("read-run");
  await tab.sees(/[$#]$/);
  tab.type(`${command}\r`);
  await tab.sees(prompt);
  await expect.poll(() => dock.state.tabs[0].hiddenInput).toBe(true);
  expect(await call("terminal_read", { terminal: tab.id })).toMatchObject({
    status: "hidden_input",
    text: "",
    message: "terminal is at a hidden-input prompt",
  });
  expect(snapshot(tab.id)).toBeUndefined();
});

test.each([
  ["vim on a line about a password", "echo 'password: x' >f; vim -u NONE '+normal $' f", /^password: x\n~/],
  ["less", "seq 99 >f; less f", /\nf$/],
  ["a Python prompt", "python3 -q", />>>$/],
  ["a question of one key", "read -n 1 -p 'Go on? '", /Go on\?$/],
  ["a nested bash", "PS1='in> ' bash --norc", /in>$/],
  ["a nested zsh", "PS1='in> ' zsh -f", /in>$/],
  ["a shell replaced by fish", "exec fish -C true", /true\n\$$/],
  ["a nested fish", "fish", /fish\n\$$/],
  ["a shell on a nested pty", "script -qc \"PS1='in> ' bash --norc\" /dev/null", /in>$/],
  ["a shell in tmux", `${TMUX} "PS1='in> ' bash --norc"`, /^in>/],
])("%s is not hidden input", async (_name, command, drawn) => {
  const { call, personTab } = open("bash");
  const tab = personTab("read");
  await tab.free();
  tab.type(`${command}\r`);
  await tab.sees(drawn);
  await expect.poll(() => tab.terminal.awaitsInput).toBe(true);
  expect(await call("terminal_read", { terminal: tab.id })).toMatchObject({ status: "ok", text: matching(drawn) });
});

test("an approved command that reaches sudo's prompt shows the agent nothing until the person is done", async () => {
  const { call, card, personTab } = open("bash");
  const tab = personTab("read-run");
  const result = call("terminal_run", { terminal: tab.id, command: `echo before; ${SUDO}` });
  (await card()).answer(true);
  expect(await result).toMatchObject({ status: "hidden_input", output: "" });
  const ended = call("terminal_wait", { terminal: tab.id });
  tab.type("\x03");
  expect(await ended).toMatchObject({ status: "finished", output: matching(/^before\n/) });
});
