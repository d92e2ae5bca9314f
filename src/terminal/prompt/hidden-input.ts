import { isShellName, mayAwaitInput, type ProcessInfo, processesHolding, processTree } from "../process/processes.ts";
import { type LineMode, lineModeAt } from "../pty/posix.ts";

export interface HiddenInputEvidence {
  mode: LineMode | undefined;
  tty: string | undefined;
  /** The first process on that terminal. */
  rootPid: number;
  beforeCursor: string;
  /** The shell with marks, if it is running a command and so is not at its own prompt. */
  busyShellPid?: number;
  /** The answer at the last look. A reader that is handling a key is not waiting for one, yet still reads. */
  wasHidden?: boolean;
}

/** Where the rest of the evidence is looked up. That is slow, so it is done only where the mode leaves a doubt. */
const SYSTEM = { processTree, processesHolding, mayAwaitInput, lineModeAt };
type System = typeof SYSTEM;
type Context = Pick<HiddenInputEvidence, "busyShellPid" | "wasHidden"> & { system: System };

const SECRET_WORD =
  /\b(?:pass(?:word|phrase|code|wort)|pin|otp|token|secret|(?:api|access|private|recovery) key|verification code|mot de passe|contraseña|senha)\b|пароль|密码|密碼|パスワード|비밀번호/i;
const PROMPT_END = /[:：?›]\s*(?:\[[^\]]*(?:hidden|masked)[^\]]*\])?[\s*•]*$/;
/** fish's `read`, and the signs that it shows in place of what is typed. */
const FISH_READ = /^read> $|●$/;
/** PowerShell's sign for each key of a password. */
const MASKED_ANSWER = /(?:^|: )\*+$/;
const SILENT_READ = /(?:^|[\s;&|({])read\s(?:[^;&|]*\s)?-[a-z]*s/;
const PYTHON_LINE = /^(?:>>>|\.\.\.) /;
/** What is at their cursor is a document or a statement. When these want a password, they turn line buffering on. */
const EDITOR = /^(?:n?vim?|view|nano|emacs|hx|micro|less|sqlite3|psql|mysql|mariadb)\b/;

/** Whether a command line has a shell's `read` with echo off in it. */
export function hasSilentRead(commandLine: string): boolean {
  return SILENT_READ.test(commandLine);
}

function isEditing({ name, argv }: ProcessInfo): boolean {
  return EDITOR.test(name) || (name === "node" && argv.length === 1);
}

function asksForSecret(line: string): boolean {
  return FISH_READ.test(line) || (SECRET_WORD.test(line) && PROMPT_END.test(line) && !PYTHON_LINE.test(line));
}

/** By its wording, or by the stars of its answer. */
export function looksLikePasswordPrompt(beforeCursor: string): boolean {
  return asksForSecret(beforeCursor) || MASKED_ANSWER.test(beforeCursor);
}

/** Whether a shell's own `read` is taking keys with echo off. */
function isSilentRead(reader: ProcessInfo, mode: LineMode, { busyShellPid, wasHidden, system }: Context): boolean {
  // A script is named after its file.
  const program = reader.argv[0]?.replace(/^.*\/|^-/, "") ?? "";
  if (!isShellName(program) || !(wasHidden || system.mayAwaitInput(reader.pid))) return false;
  // fish reads through its line editor, silent or not, so every `read` of fish's counts.
  if (program === "fish")
    return reader.pid === busyShellPid || reader.argv.includes("-c") || /^[^-]/.test(reader.argv[1] ?? "");
  return !mode.rawEnter;
}

function hides(mode: LineMode | undefined, onTty: ProcessInfo[], context: Context): boolean {
  if (!mode || mode.echo) return false;
  return mode.canonical || onTty.some((one) => one.group === one.foregroundGroup && isSilentRead(one, mode, context));
}

/** pinentry is started by gpg-agent, outside the terminal's own processes. */
export function hasPinentry(tty: string | undefined, system = SYSTEM): boolean {
  return tty !== undefined && system.processesHolding(tty, /^pinentry/).length > 0;
}

/**
 * Whether a terminal is taking input that it does not show. Echo off with line buffering on settles it. Line editors,
 * full-screen programs and relays to another terminal all turn both off, so then the cursor's line and the processes decide.
 */
export function isHiddenInput(evidence: HiddenInputEvidence, system = SYSTEM): boolean {
  const { mode, tty, rootPid, beforeCursor } = evidence;
  if (!mode || mode.echo) return false;
  if (mode.canonical) return true;

  const processes = system.processTree(rootPid);
  // With no process to look at, a mode that a shell's `read` would set has to count.
  if (processes.length === 0 && !mode.rawEnter) return true;
  const inEditor = processes.some((one) => one.tty === tty && one.group === one.foregroundGroup && isEditing(one));
  if (!inEditor && asksForSecret(beforeCursor)) return true;
  // A multiplexer's panes hang from its server, which holds the client's terminal open.
  const multiplexer = /^(tmux|screen)/i;
  if (tty && processes.some(({ name }) => multiplexer.test(name))) {
    processes.push(...system.processesHolding(tty, multiplexer).flatMap(({ pid }) => system.processTree(pid)));
  }
  // By session, and through each one's own root: a sandbox numbers its terminals afresh.
  for (const session of new Set(processes.map((one) => one.session))) {
    const onTty = processes.filter((one) => one.session === session);
    const [first] = onTty;
    if (!first?.tty) continue;
    const modeThere =
      session === processes[0]?.session
        ? mode
        : (system.lineModeAt(`/proc/${first.pid}/root${first.tty}`) ?? system.lineModeAt(first.tty));
    if (hides(modeThere, onTty, { ...evidence, system })) return true;
    if (modeThere?.echo === false && hasPinentry(first.tty, system)) return true;
  }
  return false;
}

/** The same for a terminal that is not one of Tandem's, such as a tmux pane. */
export function isHiddenInputOn(tty: string, rootPid: number, beforeCursor: string): boolean {
  return isHiddenInput({ mode: lineModeAt(tty), tty, rootPid, beforeCursor });
}
