import { Problem } from "../../common/problem.ts";
import type { AgentShell } from "../../dock/agent-shells/agent-shells.ts";
import { ALWAYS_ALLOW } from "../../protocol/conversations.ts";
import { dialectOf } from "../../terminal/terminal.ts";
import type { Details } from "../approvals.ts";
import { type Action, type CommandFacts, type Decision, decide } from "../decide.ts";
import type { Call } from "../deps.ts";
import { loadCommandReader, type ReadCommand, UNPARSED } from "../rules/command-line.ts";
import { suggestRules } from "../rules/rules.ts";
import type { OwnShell } from "../targets.ts";
import { type Card, checkEdit, describeOwnShell } from "./cards.ts";

const ALLOW_RULES = "codeExecution.rules.allow";
const CHOICES = [
  { id: "once", label: "Approve" },
  { id: ALWAYS_ALLOW, label: "Always allow" },
];

/** A command for a shell of the agent's own, from its request to its typing, with all that the decision needs of it. */
export class Proposal {
  private facts: CommandFacts = { line: UNPARSED };

  private constructor(
    private readonly call: Call,
    private readonly shell: AgentShell,
    /** As the person has edited it, if they have. */
    public text: string,
  ) {}

  /** It is parsed only if that could change the decision. */
  static async of(call: Call, shell: AgentShell, text: string): Promise<Proposal> {
    const proposal = new Proposal(call, shell, text);
    if (proposal.decide().verdict === "ask") await proposal.parse();
    return proposal;
  }

  /** Every word that an alias or a function could give another meaning. bash gets several lines inside braces. */
  get names(): string[] {
    const words = (this.facts.line?.parts ?? []).flatMap(({ words }) => words.flatMap((word) => word || []));
    return [...new Set([...words, "{", "}"])];
  }

  decide(settings = this.call.settings): Decision {
    // Other shells quote differently, so what is one harmless word to bash's grammar could be a command there.
    const isBashLike = ["bash", "zsh"].includes(dialectOf(this.shell.terminal.spec.program)?.name ?? "");
    return decide(settings, { ...this.action, ...this.facts, ...(!isBashLike && { isUnchecked: true }) });
  }

  /** Takes the shell's word at the gate. */
  noteRedefined(name: string | null | undefined): void {
    this.facts = { line: this.facts.line, redefined: name ?? undefined, isUnchecked: name === undefined };
  }

  /** Whether it needs no card. If so, its row is told why. */
  passesUnasked(): boolean {
    const decision = this.decide();
    if (decision.verdict !== "allow") return false;
    this.call.onRuling?.({ by: decision.rules ? "rule" : "mode", why: decision.why });
    return true;
  }

  /** Its card, and what takes the person's edit or their "Always allow". */
  async cardFor(target: OwnShell): Promise<{ card: Card; accept(details: Details): void }> {
    const read = await this.parse();
    const decision = this.decide();
    const rules = this.rulesToOffer();
    const card: Card = {
      ...describeOwnShell(this.call, target),
      action: "run",
      text: this.text,
      keys: [],
      isEditable: true,
      ...(decision.verdict === "ask" && { reason: decision.why }),
      ...(rules.length > 0 && { rules, choices: CHOICES }),
    };
    const accept = ({ choice, text }: Details): void => {
      if (text === undefined) return choice === ALWAYS_ALLOW ? this.addRules(rules) : undefined;
      if (choice === ALWAYS_ALLOW) throw new Problem("An edited command can only be approved once.");
      const line = read(text);
      checkEdit(text, () => {
        const edited = decide(this.call.settings, { ...this.action, text, line });
        return edited.verdict === "refuse" ? edited.reason : undefined;
      });
      this.text = text;
      this.facts = { line, isUnchecked: true };
    };
    return { card, accept };
  }

  private get action(): Extract<Action, { kind: "type-own" }> {
    return {
      kind: "type-own",
      text: this.text,
      isSandboxed: this.shell.confinement.sandboxed,
      isWoken: this.call.isWoken,
    };
  }

  private async parse(): Promise<ReadCommand> {
    const read = await loadCommandReader();
    if (this.facts.line === UNPARSED) this.facts = { ...this.facts, line: read(this.text) };
    return read;
  }

  /** Only rules with which this very command would not have asked. */
  private rulesToOffer(): string[] {
    const { settings } = this.call;
    const allow = settings.values[ALLOW_RULES];
    const rules = suggestRules(this.facts.line ?? UNPARSED, allow);
    const values = { ...settings.values, [ALLOW_RULES]: [...allow, ...rules] };
    return this.decide({ values, faultOf: (key) => settings.faultOf?.(key) }).verdict === "allow" ? rules : [];
  }

  private addRules(rules: string[]): void {
    const { settings } = this.call;
    // Saving would replace whatever the person meant to write there.
    const fault = settings.faultOf?.(ALLOW_RULES);
    if (fault) throw new Problem(`No rule was added. ${fault}`);
    settings.set?.(ALLOW_RULES, [...new Set([...settings.values[ALLOW_RULES], ...rules])]);
  }
}
