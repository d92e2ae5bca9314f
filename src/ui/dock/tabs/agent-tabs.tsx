import { Bot, X } from "lucide-react";
import type { MouseEvent, ReactNode } from "react";
import type { AgentShellInfo, BackgroundTabInfo, Confinement } from "../../../protocol/terminals.ts";
import { WatchBell } from "../../chat/watches.tsx";
import { ContextMenu } from "../../kit/context-menu.tsx";
import { Tip } from "../../kit/tip.tsx";
import { hideDock } from "../dock-actions.ts";
import { numbered } from "../layout.ts";
import { splitMenu } from "../splits/split-actions.ts";
import {
  HiddenInputLock,
  type Status,
  spoken,
  statusOf,
  Tab,
  TabButton,
  TabLabel,
  TabStatus,
  waitingStatus,
} from "./tab.tsx";

function confinementLabel(confinement: Confinement): string {
  if (!confinement.sandboxed) return "not sandboxed";
  const { network, lacksGuards } = confinement;
  return ["sandboxed", !network && "no network", lacksGuards && "guard missing"].filter(Boolean).join(" · ");
}

function toneOf(confinement: Confinement): string | undefined {
  if (!confinement.sandboxed) return "bad";
  return confinement.lacksGuards ? "waiting" : undefined;
}

function explain(confinement: Confinement): string {
  if (!confinement.sandboxed) return confinement.reason;
  const { project, caveat } = confinement;
  const writes = project
    ? `${project}, its own temporary files and what you have opened`
    : "only its own temporary files";
  return `This shell can write ${writes}, and cannot read your credentials. The same holds for what you type here.${caveat ? ` ${caveat}` : ""}`;
}

interface ConfinementPillProps {
  confinement: Confinement;
  /** Ends the hover. */
  note: string;
  /** For the pointer, as a tab's buttons are. The strip has a key for it. */
  onPress?(): void;
}

/** How a running shell is confined. */
function ConfinementPill({ confinement, note, onPress }: ConfinementPillProps): ReactNode {
  const press = (event: MouseEvent): void => {
    event.stopPropagation();
    onPress?.();
  };
  return (
    <Tip text={`${explain(confinement)} ${note}`.trimEnd()}>
      <span className="pill" data-tone={toneOf(confinement)} {...(onPress && { role: "button", onClick: press })}>
        {confinementLabel(confinement)}
      </span>
    </Tip>
  );
}

interface AgentTabProps {
  shell: AgentShellInfo | undefined;
  selected: boolean;
  isShown: boolean;
  onShowReach(): void;
}

export function AgentTab({ shell, selected, isShown, onShowReach }: AgentTabProps): ReactNode {
  const waitingCommand = shell?.waitingCommand ?? null;
  const status = waitingCommand === null ? shell && statusOf(shell.activity) : waitingStatus(waitingCommand);
  const next = shell?.outOfDate
    ? "The folder or settings have changed: the agent's next command gets a new shell."
    : "";
  return (
    <ContextMenu groups={() => splitMenu(null)}>
      <Tab
        className="tab agent-tab"
        data-shown={isShown}
        tabId={null}
        terminal={shell}
        phrases={["Agent", spoken(status), shell && confinementLabel(shell.confinement)]}
        selected={selected}
        data-waiting={waitingCommand !== null}
      >
        <Bot className="tab-icon" />
        <Tip text={shell?.title ?? ""}>
          <span className="tab-label">Agent</span>
        </Tip>
        {shell?.hiddenInput && <HiddenInputLock />}
        {status && <TabStatus status={status} />}
        {shell && <WatchBell terminalId={shell.id} />}
        {shell && (
          <ConfinementPill
            confinement={shell.confinement}
            note={`${next} Click for all that it can reach.`.trimStart()}
            onPress={onShowReach}
          />
        )}
        <TabButton icon={X} label="Close terminal" tip="Hide the dock. The shell keeps running." onPress={hideDock} />
      </Tab>
    </ContextMenu>
  );
}

/** Nothing while the agent's command runs: the label is that command. */
function backgroundStatus({ activity, exitCode }: BackgroundTabInfo): Status | undefined {
  if (activity.kind === "running") return activity.owner === "person" ? statusOf(activity) : undefined;
  return exitCode === null ? undefined : { words: `exited ${exitCode}` };
}

const KEEPS_RULES = "The folder or settings have changed since this tab started, and it keeps the old ones.";

function describeTab({ command, cwd, confinement, outOfDate }: BackgroundTabInfo): string {
  if (command === null)
    return "This was the agent's shell until the folder or settings changed. It stays for the sake of its jobs and background tabs, and the agent can read it.";
  const sandbox = outOfDate ? "the sandbox that it started in" : "the agent's sandbox";
  const limits = confinement.sandboxed ? `It is in ${sandbox}.` : "It is not sandboxed.";
  return `The agent started “${command}” in ${cwd}, and can read this tab. ${limits}`;
}

interface BackgroundTabProps {
  tab: BackgroundTabInfo;
  number: number | undefined;
  selected: boolean;
  onClose(): void;
}

export function BackgroundTab({ tab, number, selected, onClose }: BackgroundTabProps): ReactNode {
  const { confinement, outOfDate } = tab;
  const label = tab.command ?? "Previous shell";
  const status = backgroundStatus(tab);
  return (
    <Tab
      className="tab background-tab"
      tabId={tab.id}
      terminal={tab}
      phrases={[
        numbered(label, number),
        spoken(status),
        outOfDate && confinementLabel(confinement),
        "the agent's background tab",
      ]}
      selected={selected}
      data-running={tab.exitCode === null}
      onMiddleClick={onClose}
    >
      <Bot className="tab-icon" />
      <TabLabel label={label} number={number} tip={describeTab(tab)} />
      {tab.hiddenInput && <HiddenInputLock />}
      {status && <TabStatus status={status} />}
      {outOfDate && <ConfinementPill confinement={confinement} note={KEEPS_RULES} />}
      <WatchBell terminalId={tab.id} />
      <TabButton icon={X} label="Close terminal" onPress={onClose} />
    </Tab>
  );
}
