import { cut, firstUnseen } from "../../common/text.ts";
import { Command, type Terminal } from "../../terminal/terminal.ts";
import { consult, type Details } from "../approvals.ts";
import { objectionTo, reasonToAsk } from "../decide.ts";
import type { Call } from "../deps.ts";
import type { Refusal } from "../results/refusals.ts";
import type { SharedTab } from "../targets.ts";
import { checkEdit, describeTab, refusalIn, startOnceApproved } from "./cards.ts";
import { awaitClearLine, type Input, isCancel, sendStrokes, wouldJoinLine } from "./sending.ts";

/** They pass keys on to whatever has another terminal, which may be a shell's prompt. */
const RELAY = /^(?:tmux|screen|zellij|mosh|telnet)\b/;
const PROGRAM_CHARS = 200;
/** All that Linux keeps of a process's name. */
const CUT_NAME_CHARS = 15;
export const NOT_THE_SANDBOX = "Runs in your shell, not the sandbox.";

/** Tabs with a command or a send between its request and its typing. */
const pending = new WeakSet<Terminal>();

/** Starts a command in a tab of the person's. It needs its own card, whatever the approval mode. */
export function startInSharedTab(call: Call, tab: SharedTab, text: string): Promise<Command | Refusal> {
  const attempt = async (): Promise<Command | Refusal> =>
    objectToLine(text) ?? (tab.terminal.agentCommand ? { kind: "already-pending" } : askAndStart(call, tab, text));
  return oneAtATime(call, tab, text, attempt);
}

/** Sends input to the program that runs in a tab of the person's. Each send needs its own card, whoever started it. */
export function sendToSharedTab(call: Call, tab: SharedTab, input: Input): Promise<Command | Refusal> {
  // The card shows a line break as a sign. Any other key has to be named.
  const attempt = async (): Promise<Command | Refusal> =>
    objectToUnseen(input.text.replace(/\r?\n/g, "")) ?? askAndSend(call, tab, input);
  return oneAtATime(call, tab, input.text, attempt);
}

/** A card has to show all that will happen, at a glance. */
export function objectToLine(text: string): Refusal | undefined {
  return /[\n\r]/.test(text) ? { kind: "several-lines" } : objectToUnseen(text);
}

function objectToUnseen(text: string): Refusal | undefined {
  const character = firstUnseen(text);
  return character ? { kind: "unseen-character", character } : undefined;
}

/** Here the decision is never to allow, so whatever it does not refuse gets a card. */
function objectToTyping({ settings }: Call, { grant }: SharedTab, text: string): Refusal | undefined {
  return objectionTo(settings, { kind: "type-shared", text, level: grant.level });
}

/** The rules for anything that an agent asks to have typed in a tab of the person's. */
async function oneAtATime(
  call: Call,
  tab: SharedTab,
  text: string,
  attempt: () => Promise<Command | Refusal>,
): Promise<Command | Refusal> {
  const { terminal, grant } = tab;
  const refusal = objectToTyping(call, tab, text);
  if (refusal) return refusal;
  if (pending.has(terminal)) return { kind: "already-pending" };
  pending.add(terminal);
  const { typingRevoked } = grant;
  try {
    const outcome = await attempt();
    if (outcome instanceof Command || !typingRevoked.aborted) return outcome;
    return grant.revoked.aborted ? { kind: "sharing-ended", typed: false } : { kind: "lowered" };
  } finally {
    pending.delete(terminal);
    call.indicators.showWaiting(terminal, null);
  }
}

async function askAndStart(call: Call, tab: SharedTab, text: string): Promise<Command | Refusal> {
  const { terminal, grant } = tab;
  const signal = AbortSignal.any([call.signal, grant.typingRevoked]);
  const onWaiting = (): void => call.indicators.showWaiting(terminal, text);
  const obstacle = await terminal.awaitFreePrompt({ signal, onWaiting });
  if (obstacle) {
    const program = obstacle.kind !== "withdrawn" && obstacle.kind !== "hidden-input" && terminal.innerShell;
    return program ? { kind: "inner-shell", program } : obstacle;
  }
  // Two tabs can have one label. The amber one is the one that the card is about.
  onWaiting();

  const { shellId, placeKey } = terminal;
  const reason = reasonToAsk(call.settings, { kind: "type-shared", text, level: grant.level });
  const where = describeTab(call, terminal);
  const card = { action: "run" as const, text, keys: [], ...where, warning: NOT_THE_SANDBOX, reason };
  const accept = (details: Details): void =>
    checkEdit(details.text, (edited) => objectToTyping(call, tab, edited) ?? objectToLine(edited));
  // Asked last of all, while the shell itself waits with an empty line and has just named its folder.
  const objection = (): Refusal | undefined =>
    objectToTyping(call, tab, text) ?? (terminal.placeKey === placeKey ? undefined : { kind: "moved-on" });
  return startOnceApproved(call, { terminal, card, signal, accept }, async (whileApproved, approved) => {
    await call.record?.begin();
    if (!shellId || terminal.shellId !== shellId) return { kind: "moved-on" };
    const started = await terminal.run(approved, { signal: whileApproved, stillWanted: () => !objection() });
    return started instanceof Command || started.kind !== "withdrawn" ? started : (objection() ?? started);
  });
}

async function askAndSend(call: Call, tab: SharedTab, input: Input): Promise<Command | Refusal> {
  const { terminal, grant } = tab;
  const signal = AbortSignal.any([call.signal, grant.typingRevoked]);
  const obstacle =
    objectToReceiver(terminal) ?? (await awaitClearLine(terminal, input, signal)) ?? objectToReceiver(terminal);
  if (obstacle) return obstacle;

  // Ctrl+C goes to a whole job, whose helpers come and go. Other input goes to whichever of them reads, so then they all count.
  const receiverKey = (): string => terminal.receiver[isCancel(input) ? "jobKey" : "processesKey"];
  const asked = { receiver: receiverKey(), remote: remoteKey(terminal, input) };
  const hasSameReceiver = (): boolean =>
    terminal.activity.kind === "running" && terminal.shellId !== undefined && receiverKey() === asked.receiver;
  call.indicators.showWaiting(terminal, [input.text, ...input.keys].join(" ").trim());
  const card = {
    action: "send" as const,
    text: input.text,
    keys: input.keys,
    ...describeTab(call, terminal, hostOf(terminal)),
    program: describeProgram(terminal),
    warning: warningFor(terminal, input),
    reason: reasonToAsk(call.settings, { kind: "type-shared", text: input.text, level: grant.level }),
  };
  const denial = refusalIn(await consult({ ...call, signal }, card, { isHeld: () => wouldJoinLine(terminal, input) }));
  if (denial) return denial;
  await call.record?.begin();

  const objection = (): Refusal | undefined => {
    if (signal.aborted) return { kind: "withdrawn" };
    return (
      objectToTyping(call, tab, input.text) ?? (hasSameReceiver() ? objectToReceiver(terminal) : { kind: "moved-on" })
    );
  };
  const refusal = objection();
  if (refusal) return refusal;
  // Only before the first key, since the keys themselves change the cursor's line.
  if (remoteKey(terminal, input) !== asked.remote) return { kind: "moved-on" };
  const command = terminal.followRunning();
  // Once more, now that the shell will stop at the gate: the program may have ended just before it was told to.
  if (!hasSameReceiver()) return { kind: "moved-on" };
  await sendStrokes(terminal, input, () => !objection());
  return command;
}

/** Why no key may go to whatever has the terminal now. */
function objectToReceiver(terminal: Terminal): Refusal | undefined {
  const { kind } = terminal.activity;
  if (terminal.lookForHiddenInput()) return { kind: "password-prompt" };
  if (kind === "unknown") return { kind: "no-integration" };
  if (kind !== "running") return { kind: "no-program" };
  const { innerShell, isSeen } = terminal.receiver;
  if (innerShell && !innerShell.destination) return { kind: "inner-shell", program: innerShell.program };
  const program = terminal.program.name;
  // Where no process is ever seen, the card says so instead.
  const isLost = !isSeen && terminal.isTransparent;
  return RELAY.test(program) || terminal.usurper || isLost ? { kind: "relay", program } : undefined;
}

/** The machine that would get the keys, if it is not this one. */
function hostOf({ receiver, host }: Terminal): string | null {
  return [receiver.innerShell?.destination, host].filter(Boolean).join(" via ") || null;
}

/**
 * Another machine's processes cannot be seen, nor can Windows'. There, any key of the person's may have started another
 * program or gone on to another host, and a program that took over by itself shows in the cursor's line.
 */
function remoteKey(terminal: Terminal, input: Input): string {
  if (!hostOf(terminal) && terminal.isTransparent) return "";
  return `${terminal.strokes} ${isCancel(input) ? "" : terminal.lineBeforeCursor()}`;
}

/** The running command line, with the program that has the terminal if that is another. */
function describeProgram(terminal: Terminal): string {
  const { activity } = terminal;
  const program = terminal.program.name;
  const line = activity.kind === "running" ? activity.command : "";
  const shown = line.length > PROGRAM_CHARS ? `${cut(line, PROGRAM_CHARS)}…` : line;
  return !line ? program : namesOnly(line, program) ? shown : `${program}, in: ${shown}`;
}

/** A process may give itself a title with its arguments, as npm does, and the system cuts a long name short. */
function namesOnly(line: string, program: string): boolean {
  const word = line.split(/\s+/).find((one) => one !== "" && !one.includes("="));
  const file = word?.split(/[\\/]/).at(-1) ?? "";
  const isSame = file === program.split(" ")[0] || (program.length >= CUT_NAME_CHARS && file.startsWith(program));
  return isSame && !/[;&|\n]/.test(line);
}

function warningFor({ receiver, isTransparent }: Terminal, input: Input): string {
  if (!isTransparent && !isCancel(input))
    return "Goes to your program, not the sandbox. Tandem cannot see what reads it on this system: a shell would run it.";
  if (receiver.innerShell)
    return "Goes to your ssh session, not the sandbox. Tandem cannot see what reads it there: a shell would run it.";
  const isTakenBack = isCancel(input) || receiver.returnsUnread;
  return `Goes to your program, not the sandbox.${isTakenBack ? "" : " What it does not read goes to the shell."}`;
}
