import { accessSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { finished, matching, openDock } from "../support/dock.ts";
import { RC_FILES, SHELLS, type Shell } from "../support/home.ts";

type Session = ReturnType<typeof openDock>;

/** Exact output and exit codes for the agent, and a prompt that still tells the person's turn from its own. */
async function expectWorking({ run, agentTab }: Session) {
  expect(await run("echo 'ajjb!x'")).toMatchObject(finished("ajjb!x"));
  expect(await run("printf partial; sh -c 'exit 8'")).toMatchObject(finished("partial", 8));
  const tab = await agentTab();
  await tab.run("true");
  tab.type("draft");
  await tab.status().toEqual({ kind: "typing" });
  tab.type("\x15");
  expect(await run("echo 1\necho 2")).toMatchObject(finished("1\n2"));
}

const ZSH_PLUG_INS = `source /usr/share/zsh-autosuggestions/zsh-autosuggestions.zsh
source /usr/share/zsh-syntax-highlighting/zsh-syntax-highlighting.zsh`;
const EXAMPLES = "/usr/share/doc/fzf/examples";

const START_UP_FILES: [Shell, string, string][] = [
  ["bash", "liquidprompt", "source /usr/share/liquidprompt/liquidprompt"],
  ["bash", "direnv and fzf", `eval "$(direnv hook bash)"; source ${EXAMPLES}/key-bindings.bash`],
  ["bash", "vi mode with jj", `set -o vi; bind '"jj": vi-movement-mode'`],
  ["bash", "hooks that print", "PROMPT_COMMAND='echo before prompt'; PS0='before command\\n'"],
  ["bash", "a hook array that rebuilds the prompt", 'draw() { PS1="[$?]\\n> "; }; PROMPT_COMMAND=(true draw)'],
  ["bash", "traps", "trap 'printf \"\\e]0;title\\a\"' DEBUG; trap 'LAST=failed' ERR; trap : RETURN; trap : EXIT"],
  ["bash", "strict options", "set -auC -o pipefail; shopt -s failglob extglob nocasematch histverify; IFS=:"],
  [
    "bash",
    "no prompt variables or comments",
    "shopt -u promptvars interactive_comments; bind 'set enable-bracketed-paste off'",
  ],
  [
    "bash",
    "aliases and functions over builtins",
    "alias read=false bind=false local=false builtin=false; export() { false; }",
  ],
  ["bash", "a prompt that ends in a dollar sign", "export PS1='$'"],
  ["zsh", "powerlevel9k", "source /usr/share/powerlevel9k/powerlevel9k.zsh-theme"],
  ["zsh", "suggestions and highlighting", ZSH_PLUG_INS],
  ["zsh", "direnv and fzf", `eval "$(direnv hook zsh)"; source ${EXAMPLES}/key-bindings.zsh`],
  ["zsh", "a stock theme", "autoload promptinit; promptinit; prompt adam2"],
  [
    "zsh",
    "vi mode with jj",
    "bindkey -v; bindkey -M viins jj vi-cmd-mode; zle-line-init() { return 1 }; zle -N zle-line-init",
  ],
  [
    "zsh",
    "hooks that print",
    "precmd() { echo before prompt }; preexec() { echo before command }; precmd_functions=()",
  ],
  [
    "zsh",
    "a transient prompt",
    "precmd() { PS1=$'above\\n> ' }; RPS1=%T; zle-line-finish() { PS1='> '; zle reset-prompt }; zle -N zle-line-finish",
  ],
  [
    "zsh",
    "strict options",
    "setopt ksh_arrays no_unset no_clobber all_export warn_create_global correct_all hist_verify local_options",
  ],
  ["zsh", "aliases", "alias read=false bindkey=false zle=false; alias -g go=stop; PROMPT_EOL_MARK=''"],
  ["fish", "the default prompt", ""],
  ["fish", "a stock theme", "source /usr/share/fish/tools/web_config/sample_prompts/informative_vcs.fish"],
  [
    "fish",
    "vi mode and direnv",
    "fish_vi_key_bindings; bind -M insert -m default jj repaint-mode; direnv hook fish | source",
  ],
  [
    "fish",
    "hooks that print",
    "function a --on-event fish_postexec; echo after; end; function b --on-event fish_preexec; echo before; end",
  ],
];

test.each(START_UP_FILES)("%s with %s, and again after reading its start-up file anew", async (shell, _name, rc) => {
  // A theme that is not installed would otherwise pass, having changed nothing.
  for (const path of rc.match(/\/usr\/share\/[\w./-]+/g) ?? []) accessSync(path);
  const session = openDock(shell, { rc });
  await expectWorking(session);
  expect(await session.run(`source ~/${RC_FILES[shell]}`)).toMatchObject({ status: "finished" });
  await expectWorking(session);
  await (await session.agentTab()).run(`source ~/${RC_FILES[shell]}`);
  await expectWorking(session);
});

const CHANGES: [Shell, string][] = [
  ["bash", "PS0= PS1='new> ' PS2=; PROMPT_COMMAND=:"],
  ["bash", "unset PROMPT_COMMAND"],
  ["bash", "late() { PS1='late> '; }; PROMPT_COMMAND+=(late)"],
  ["bash", "set -o vi; set +o history; set -o posix"],
  ["bash", "TMOUT=1"],
  ["bash", "bind -r '\\e[7770~'; readonly PS1"],
  ["bash", "exec 2>/dev/null"],
  ["bash", "stty -echo"],
  ["zsh", "precmd_functions=() preexec_functions=()"],
  ["zsh", "bindkey -d; unsetopt prompt_sp; unset zle_bracketed_paste"],
  ["zsh", "emulate sh"],
  ["zsh", "exec 2>/dev/null"],
  ["fish", "function fish_prompt; echo 'new> '; end; bind --erase --all"],
];

describe.each(CHANGES)("%s after %s", (shell, change) => {
  test("by the agent", async () => {
    const session = openDock(shell);
    expect(await session.run(`${change}; sh -c 'exit 3'`)).toMatchObject(finished("", 3));
    await expectWorking(session);
  });

  test("by the person", async () => {
    const session = openDock(shell);
    await (await session.agentTab()).run(change);
    await expectWorking(session);
  });
});

test("turning off bash's line editor costs the agent that shell, or stops it until the person turns it on", async () => {
  const session = openDock("bash");
  expect(await session.run("set +o emacs; false")).toMatchObject({
    exit_code: 1,
    message: matching(/shell itself ended/),
  });
  await expectWorking(session);
  const tab = await session.agentTab();
  tab.type("set +o emacs\r");
  expect(await session.run("true")).toMatchObject({ status: "refused", message: matching(/line editor/) });
  tab.type("set -o emacs\r");
  await tab.free();
  await expectWorking(session);
});

test("bash recovers when one command of the agent's removes every hook and prompt", async () => {
  const session = openDock("bash");
  expect(await session.run("unset PROMPT_COMMAND PS0 PS2; PS1='x '; echo out; (exit 3)")).toMatchObject(
    finished("out", 3),
  );
  await expectWorking(session);
});

describe.each(["bash", "zsh"] as const)("%s", (shell) => {
  test("tracing shows the agent's command and nothing of Tandem's", async () => {
    const { run } = openDock(shell, { rc: "PS4='+ '" });
    await run("set -x");
    expect(await run("echo traced")).toMatchObject(finished("+ echo traced\ntraced"));
    await run("set +x; set -v");
    expect(await run("echo verbose")).toMatchObject(finished(matching(/^(echo verbose\n)?verbose$/)));
  });

  test("commands end while the shell's output goes to a file", async () => {
    const { run, home } = openDock(shell);
    await run("exec >../log 2>&1");
    expect(await run("echo filed; false")).toMatchObject(finished("", 1));
    expect(home.read("log")).toContain("filed\n");
  });

  test("output still arrives when the shell's own goes through tee", async () => {
    const { run } = openDock(shell);
    await run("exec > >(tee -a ../log) 2>&1");
    // tee writes to the terminal before it writes to the file.
    const command = "echo x$((6 * 7))x; until grep -q 'x4[2]x' ../log; do sleep 0.05; done";
    expect(await run(command)).toMatchObject(finished(matching(/x42x/)));
  });

  test("a virtualenv that the person activates is the agent's too", async () => {
    const session = openDock(shell);
    await (await session.agentTab()).run("python3 -m venv --without-pip env && . env/bin/activate");
    expect(await session.run("command -v python")).toMatchObject(finished(`${session.home.project}/env/bin/python`));
    await expectWorking(session);
  });

  test("a slow start does not use up the wait", async () => {
    const { run } = openDock(shell, { rc: "echo hello; sleep 2.5" });
    expect(await run("echo ready", 2)).toMatchObject(finished("ready"));
  });
});

test("bash's own hooks and traps see what they would see without Tandem", async () => {
  const rc = `PS1='$ '; one() { echo "one:$?:\${PIPESTATUS[*]}"; }; two() { echo "two:$?"; }; PROMPT_COMMAND=(one two); trap 'X=1' DEBUG`;
  const { run, agentTab } = openDock("bash", { rc });
  const tab = await agentTab();
  await tab.run("true | (exit 4)");
  await tab.sees(/one:4:0 4\ntwo:4\n\$$/);
  await run("(exit 6)");
  await tab.sees(/one:6:6\ntwo:6\n\$$/);
  await tab.run('trap -p DEBUG; echo "${PROMPT_COMMAND[0]} $-"');
  await tab.sees(/^trap -- 'X=1' DEBUG\none \w*H\w*$/m);
});

test("zsh reads the person's files from their own ZDOTDIR", async () => {
  const { run, home } = openDock("zsh", { files: { ".zshenv": "ZDOTDIR=~/dots", "dots/.zshrc": "FROM=dots" } });
  expect(await run("echo $FROM $ZDOTDIR")).toMatchObject(finished(`dots ${home.path}/dots`));
});

test.each(SHELLS)("the person's own %s tab keeps their prompt, key bindings and history", async (shell) => {
  const rc = {
    bash: `PS1='mine> '; bind '"\\C-o": "echo bound"'`,
    zsh: "PS1='mine> '; bindkey -s '^O' 'echo bound'; HISTFILE=~/.history; SAVEHIST=9",
    fish: "set -g fish_greeting; function fish_prompt; printf 'mine> '; end; bind \\co 'commandline -i \"echo bound\"'",
  }[shell];
  const { personTab, home } = openDock(shell, { rc });
  const tab = personTab();
  await tab.run("\x0f");
  expect(tab.screen()).toBe("mine> echo bound\nbound\nmine>");
  tab.type("\x04");
  await tab.status().toEqual({ kind: "exited", code: 0 });
  const history = home.read({ bash: ".bash_history", zsh: ".history", fish: ".local/share/fish/fish_history" }[shell]);
  expect(history).toMatch(/^(- cmd: )?echo bound\n( +when: \d+\n)?$/);
});

test("with echo left off, the line editor's coming up is never taken for a password prompt", async () => {
  const tab = await openDock("bash").agentTab();
  await tab.run("stty -echo");
  let mistakes = 0;
  for (let prompt = 0; prompt < 60; prompt++) {
    tab.type("\r");
    // Without a pause, so that some look begins just before the editor changes the terminal's mode.
    for (const until = performance.now() + 20; performance.now() < until; )
      mistakes += Number(tab.terminal.lookForHiddenInput());
    await tab.free();
  }
  expect(mistakes).toBe(0);
});
