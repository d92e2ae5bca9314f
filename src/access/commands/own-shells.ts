import { Problem } from "../../common/problem.ts";
import { Queues } from "../../common/queues.ts";
import { unlessAborted } from "../../common/waiting.ts";
import type { AgentShell } from "../../dock/agent-shells/agent-shells.ts";
import type { BackgroundTab } from "../../dock/agent-shells/background-tabs.ts";
import type { CommandResult } from "../../protocol/results.ts";
import { type Attempt, Command, type Terminal } from "../../terminal/terminal.ts";
import { consult } from "../approvals.ts";
import type { Caller } from "../caller.ts";
import { objectionTo } from "../decide.ts";
import type { AccessDeps, Call } from "../deps.ts";
import { MARGIN_CHARS } from "../masking/masker.ts";
import { type Following, followCommand } from "../results/follow.ts";
import { type Refusal, refuseCommand } from "../results/refusals.ts";
import { agentTarget, backgroundTarget, type OwnShell } from "../targets.ts";
import { refusalIn, startOnceApproved, tellOfEdit } from "./cards.ts";
import { Proposal } from "./proposal.ts";

/** Long enough to see a typo or a port in use. A server never ends, so the usual wait would be spent in full. */
const FAILED_START_SECONDS = 2;
/** A shell's remarks may hold the cause of these. */
const START_FAULTS = new Set<Refusal["kind"]>(["exited", "shell-ended", "no-integration", "no-editor", "starting"]);

interface Started {
  target: OwnShell;
  command: Command;
}

/** Runs an agent's commands in its own shell, or in a background tab beside that. */
export class OwnShells {
  /** By conversation: calls that overlap run in order. */
  private readonly queues = new Queues();

  constructor(private readonly deps: AccessDeps) {}

  execute(caller: Caller, text: string, waitSeconds: number, until?: string): Promise<CommandResult> {
    return this.enqueue(caller, text, startInShell, { waitSeconds, until });
  }

  executeInBackground(caller: Caller, text: string, waitSeconds?: number, until?: string): Promise<CommandResult> {
    const patience = { waitSeconds: waitSeconds ?? FAILED_START_SECONDS, leavesOutput: !waitSeconds, until };
    return this.enqueue(caller, text, startInBackground, patience);
  }

  private enqueue(
    caller: Caller,
    text: string,
    start: typeof startInShell,
    patience: Pick<Following, "waitSeconds" | "leavesOutput" | "until">,
  ): Promise<CommandResult> {
    const call = { ...this.deps, ...caller };
    const { id } = caller.conversation;
    const withRemarks = (result: CommandResult, shell: AgentShell | undefined): CommandResult => {
      const message = [...(shell ? call.told.takeRemarks(shell) : []), result.message ?? ""].join(" ").trim();
      return message ? { ...result, message } : result;
    };
    const run = async (): Promise<CommandResult> => {
      call.seenFiles.beforeTyping(call);
      const own = await reachShell(call, text);
      const started = "kind" in own ? own : await start(call, own.target, own.proposal);
      if (!("kind" in started)) {
        const result = await followCommand(call, { ...started, ...patience });
        return withRemarks(tellOfEdit(call, result, text, started.command), started.target.shell);
      }
      const shell = START_FAULTS.has(started.kind) ? call.shells.all.get(id) : undefined;
      return withRemarks(refuseCommand(call, started), shell);
    };
    return this.queues.add(id, () => call.shells.idle.holding(id, run));
  }
}

/** The agent's shell, started first if need be. After Stop the start goes on, for the next command. */
async function reachShell(call: Call, text: string): Promise<{ target: OwnShell; proposal: Proposal } | Refusal> {
  const { signal, conversation } = call;
  const refusal = objectionTo(call.settings, { kind: "type-own", text });
  if (refusal) return refusal;
  try {
    const shell = await unlessAborted(signal, () => call.shells.ensure(conversation));
    const proposal = await Proposal.of(call, shell, text);
    return objectToLostFolder(call, shell, proposal) ?? { target: agentTarget(shell), proposal };
  } catch (error) {
    return signal.aborted ? { kind: "withdrawn" } : refuseProblem(error);
  }
}

async function startInShell(call: Call, target: OwnShell, proposal: Proposal): Promise<Started | Refusal> {
  const { shell, terminal } = target;
  const previous = terminal.lastFollowed;
  const command = (await startUnasked(call, target, proposal)) ?? (await startWithCard(call, target, proposal));
  if (!(command instanceof Command)) return command.kind === "exited" ? describeEnded(terminal) : command;
  if (previous) call.told.noteOvertaken(shell, previous);
  return { target, command };
}

/** Undefined if it needs a card. That may show only at the gate, where the shell tells of its aliases and functions. */
async function startUnasked(call: Call, target: OwnShell, proposal: Proposal): Promise<Command | Refusal | undefined> {
  const decision = proposal.decide();
  if (decision.verdict !== "allow") return decision.verdict === "refuse" ? decision.reason : undefined;
  const objection = (): Refusal | undefined => objectToShell(call, target.shell, proposal);
  const started = await type(call, target, proposal, objection, {
    signal: call.signal,
    names: decision.rules && proposal.names,
    stillWanted: (redefined) => {
      proposal.noteRedefined(redefined);
      return !objection() && proposal.passesUnasked();
    },
  });
  const needsCard = !(started instanceof Command) && started.kind === "withdrawn" && !call.signal.aborted;
  return needsCard ? undefined : started;
}

async function startWithCard(call: Call, target: OwnShell, proposal: Proposal): Promise<Command | Refusal> {
  const { card, accept } = await proposal.cardFor(target);
  const objection = (): Refusal | undefined => objectToShell(call, target.shell, proposal, card.cwd);
  return startOnceApproved(call, { terminal: target.terminal, card, accept, signal: call.signal }, (signal) =>
    type(call, target, proposal, objection, { signal, stillWanted: () => !objection() }),
  );
}

async function type(
  { settings, indicators, record }: Call,
  { terminal }: OwnShell,
  { text }: Proposal,
  objection: () => Refusal | undefined,
  attempt: Attempt,
): Promise<Command | Refusal> {
  const onWaiting = (): void => indicators.showWaiting(terminal, text);
  await record?.begin();
  const started =
    objectionTo(settings, { kind: "type-own", text }) ?? (await terminal.run(text, { ...attempt, onWaiting }));
  indicators.showWaiting(terminal, null);
  return started instanceof Command || started.kind !== "withdrawn" ? started : (objection() ?? started);
}

async function startInBackground(call: Call, own: OwnShell, proposal: Proposal): Promise<Started | Refusal> {
  const tab = await openBackgroundTab(call, own, proposal);
  if ("kind" in tab) return tab;
  const { terminal, shell } = tab;
  const { cwd } = terminal.spec;
  const objection = (): Refusal | undefined =>
    objectToShell(call, shell, proposal) ?? (terminal.cwd === cwd ? undefined : { kind: "folder-gone", cwd });
  await call.record?.begin();
  const command = await terminal.run(proposal.text, { signal: call.signal, stillWanted: () => !objection() });
  if (command instanceof Command) return { target: backgroundTarget(call, tab), command };
  const refusal = (command.kind === "withdrawn" && objection()) || command;
  const said = terminal.lines().at(-1) ?? "";
  call.shells.background.close(terminal.id, true);
  return refusal.kind === "exited" ? { kind: "no-background", cwd, text: said } : refusal;
}

async function openBackgroundTab(call: Call, own: OwnShell, proposal: Proposal): Promise<BackgroundTab | Refusal> {
  const { background } = call.shells;
  // At its prompt the shell has saved the variables that the tab starts with, and its sandbox is up.
  await own.terminal.awaitStartUp(call.signal);
  const { cwd } = own.terminal;
  const objection = (): Refusal | undefined =>
    objectToShell(call, own.shell, proposal, cwd) ??
    (own.terminal.hasExited ? describeEnded(own.terminal) : undefined) ??
    (background.hasRoom(call.conversation.id) ? undefined : { kind: "too-many-tabs" });
  // The new shell has only the person's own aliases and functions, so it need not be asked about others.
  const seekApproval = async (): Promise<Refusal | undefined> => {
    if (proposal.passesUnasked()) return undefined;
    const { card, accept } = await proposal.cardFor({ ...own, name: "New background tab" });
    return refusalIn(await consult(call, card, { accept }));
  };
  const refusal = objection() ?? (await seekApproval());
  try {
    return refusal ?? objection() ?? background.open(own.shell, proposal.text);
  } catch (error) {
    return refuseProblem(error);
  }
}

/** A command meant for a folder that has gone must not change another one unasked. The agent is told once. */
function objectToLostFolder({ told }: Call, shell: AgentShell, proposal: Proposal): Refusal | undefined {
  const { confinement, terminal } = shell;
  const folder = told.takeLostFolder(shell);
  const couldWrite = !confinement.sandboxed || confinement.project !== null;
  const { verdict } = proposal.decide();
  return folder !== undefined && couldWrite && verdict === "allow"
    ? { kind: "folder-lost", folder, cwd: terminal.cwd }
    : undefined;
}

/** Why a command may not start after all. `askedFolder` is the shell's folder as a card would have shown it. */
function objectToShell(
  { shells }: Call,
  shell: AgentShell,
  proposal: Proposal,
  askedFolder?: string,
): Refusal | undefined {
  const decision = proposal.decide();
  if (decision.verdict === "refuse") return decision.reason;
  if (shells.isOutOfDate(shell)) return { kind: "out-of-date" };
  if (shells.background.setAside(shell.workplace.id).some(({ guardsLost }) => guardsLost))
    return { kind: "guard-lost" };
  const hasMoved = askedFolder !== undefined && askedFolder !== shell.terminal.cwd;
  return hasMoved && decision.verdict === "ask" ? { kind: "moved-on" } : undefined;
}

/** Its screen is where the sandbox, the loader or a start-up file says why. */
function describeEnded(terminal: Terminal): Refusal {
  const said = terminal.lines().join("\n").trim();
  return said ? { kind: "shell-ended", text: said.slice(-MARGIN_CHARS) } : { kind: "exited" };
}

function refuseProblem(error: unknown): Refusal {
  if (!(error instanceof Problem)) throw error;
  return { kind: "problem", message: error.message };
}
