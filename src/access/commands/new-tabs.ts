import { setMaxListeners } from "node:events";
import { realpathSync } from "node:fs";
import { attempt } from "../../common/problem.ts";
import { isUsableFolder } from "../../dock/folders.ts";
import { labelOf, type Tabs } from "../../dock/tabs.ts";
import { Command, type Terminal } from "../../terminal/terminal.ts";
import { consult, type Details } from "../approvals.ts";
import { objectionTo, reasonToAsk } from "../decide.ts";
import type { Call } from "../deps.ts";
import type { Refusal } from "../results/refusals.ts";
import type { SharedTab } from "../targets.ts";
import { type Card, checkEdit, describeTab, refusalIn, startOnceApproved } from "./cards.ts";
import { NOT_THE_SANDBOX, objectToLine } from "./shared-tabs.ts";

/** The id by which an agent asks for a tab that does not exist yet. */
export const NEW_TERMINAL = "new";

/** One command of a tab that is not shared, which one conversation's agent may follow. */
interface Lent {
  target: SharedTab;
  command: Command;
}

interface Loan {
  lent: Lent;
  conversationId: string;
  wasShared: boolean;
  end(): void;
}

function realFolder(path: string): string | undefined {
  return isUsableFolder(path) ? attempt(() => realpathSync(path)) : undefined;
}

function objectToText({ settings }: Call, text: string): Refusal | undefined {
  return objectionTo(settings, { kind: "type-new", text }) ?? objectToLine(text);
}

/** Runs one approved command in a new tab of the person's. The agent gets that command's result, and nothing else of the tab. */
export class NewTabs {
  /** By terminal. */
  private readonly loans = new Map<string, Loan>();

  constructor(private readonly tabs: Tabs) {
    tabs.on("change", () => this.endLoans());
  }

  /** While the tab is shared, it is reached like any other. */
  find(conversationId: string, terminalId: string): Lent | undefined {
    const loan = this.loans.get(terminalId);
    return loan?.conversationId === conversationId && !loan.wasShared ? loan.lent : undefined;
  }

  async start(call: Call, text: string): Promise<Lent | Refusal> {
    const { conversation, itemId, shells, tabs } = call;
    const forbidden = objectToText(call, text);
    if (forbidden) return forbidden;
    if (!tabs.opensIntegrated) return { kind: "no-integration" };
    // The card names where symlinks lead, since the agent can make them.
    const wanted = shells.all.get(conversation.id)?.terminal.cwd ?? shells.folderFor(conversation);
    const cwd = realFolder(wanted);
    if (!cwd) return { kind: "problem", message: `Your shell's folder ${wanted} no longer exists. Nothing was typed.` };
    const card: Card = {
      conversationId: conversation.id,
      itemId,
      action: "run",
      question: "Run this in a new tab of yours?",
      text,
      keys: [],
      terminalName: "New tab",
      cwd,
      warning: NOT_THE_SANDBOX,
      reason: reasonToAsk(call.settings, { kind: "type-new", text }),
      isEditable: true,
      opensTab: true,
    };
    const accept = (details: Details): void => checkEdit(details.text, (edited) => objectToText(call, edited));
    const reply = await consult(call, card, { accept });
    const refusal = refusalIn(reply) ?? (realFolder(cwd) === cwd ? undefined : { kind: "moved-on" });
    if (refusal) return refusal;

    const terminal = tabs.find(tabs.open(cwd).terminalId);
    if (!terminal) throw new Error("A tab that was just opened is missing");
    const command = await typeInNewTab(call, terminal, { ...card, text: reply.text ?? text }, accept);
    if (command instanceof Command) return this.lend(conversation.id, terminal, command);
    // These would quote the tab's screen or its command line, which are the person's.
    if (["person-program", "replaced", "starting", "exited"].includes(command.kind)) return { kind: "new-tab-busy" };
    if (terminal.strokes === 0) tabs.close(terminal.id, false);
    return command;
  }

  private lend(conversationId: string, terminal: Terminal, command: Command): Lent {
    const over = new AbortController();
    setMaxListeners(0, over.signal);
    const name = labelOf(terminal, terminal.discreetProgram);
    const lent: Lent = {
      command,
      target: {
        terminal,
        id: terminal.id,
        name,
        grant: { level: "read", revoked: over.signal, typingRevoked: over.signal },
        isLent: true,
      },
    };
    const { shellId } = terminal;
    // A result names the shell's folder, which inside ssh or a nested shell is not the agent's to know.
    const endOnNesting = (): void => {
      if (!terminal.hasExited && terminal.shellId !== shellId) end();
    };
    const end = (): void => {
      terminal.off("change", endOnNesting);
      this.loans.delete(terminal.id);
      over.abort();
    };
    terminal.on("change", endOnNesting);
    this.loans.set(terminal.id, { lent, conversationId, wasShared: false, end });
    this.endLoans();
    return lent;
  }

  /** "Stop sharing" ends all that an agent may see of a tab, this command included. */
  private endLoans(): void {
    for (const [id, loan] of this.loans) {
      const isShared = this.tabs.grantFor(id) !== undefined;
      if (!this.tabs.find(id) || (loan.wasShared && !isShared)) loan.end();
      loan.wasShared = isShared;
    }
  }
}

/** If a start-up file has changed folder, or the person has begun a line there, they are asked again. */
async function typeInNewTab(
  call: Call,
  terminal: Terminal,
  approved: Card,
  accept: (details: Details) => void,
): Promise<Command | Refusal> {
  const { signal } = call;
  const type = async (text: string, isInPlace: () => boolean, wanted: AbortSignal): Promise<Command | Refusal> => {
    const objection = (): Refusal | undefined =>
      objectToText(call, text) ?? (isInPlace() ? undefined : { kind: "moved-on" });
    await call.record?.begin();
    const started = await terminal.run(text, { signal: wanted, stillWanted: () => !objection() });
    return started instanceof Command || started.kind !== "withdrawn" ? started : (objection() ?? started);
  };
  const isAsShown = (): boolean => terminal.host === null && realFolder(terminal.cwd) === approved.cwd;
  const first = await type(approved.text, isAsShown, signal);
  if (first instanceof Command || (first.kind !== "moved-on" && first.kind !== "typing")) return first;

  const { placeKey } = terminal;
  const reason =
    first.kind === "typing" ? "You began to type in the new tab." : "The new tab is not where the last card said.";
  const card = { ...approved, ...describeTab(call, terminal), question: undefined, opensTab: false, reason };
  const closed = new AbortController();
  terminal.once("exit", () => closed.abort());
  const request = { terminal, card, accept, signal: AbortSignal.any([signal, closed.signal]) };
  return startOnceApproved(call, request, (wanted, text) => type(text, () => terminal.placeKey === placeKey, wanted));
}
