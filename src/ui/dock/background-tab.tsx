import { Bot, X } from "lucide-react";
import type { ReactNode } from "react";
import type { BackgroundTabInfo } from "../../protocol/terminals.ts";
import { Tip } from "../kit/tip.tsx";
import { ConfinementPill, confinementLabel } from "./confinement-pill.tsx";
import { showTerminal } from "./dock-actions.ts";
import { MIDDLE_BUTTON, TabButton } from "./tab-button.tsx";
import { HiddenInputLock, ReadFlash, type Status, spoken, statusOf, TabStatus } from "./tab-status.tsx";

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
  selected: boolean;
  onClose(): void;
}

export function BackgroundTab({ tab, selected, onClose }: BackgroundTabProps): ReactNode {
  const { confinement, outOfDate } = tab;
  const label = tab.command ?? "Previous shell";
  const status = backgroundStatus(tab);
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the strip handles the keys
    <div
      className="tab background-tab"
      role="tab"
      aria-label={[label, spoken(status), outOfDate && confinementLabel(confinement), "the agent's background tab"]
        .filter(Boolean)
        .join(", ")}
      aria-selected={selected}
      tabIndex={selected ? 0 : -1}
      data-id={tab.id}
      data-exited={tab.activity.kind === "exited"}
      data-running={tab.exitCode === null}
      onClick={() => showTerminal(tab.id)}
      onAuxClick={({ button }) => button === MIDDLE_BUTTON && onClose()}
    >
      <ReadFlash count={tab.readCount} />
      <Bot className="tab-icon" />
      <Tip text={describeTab(tab)}>
        <span className="tab-label">{`${label} `}</span>
      </Tip>
      {tab.hiddenInput && <HiddenInputLock />}
      {status && <TabStatus status={status} />}
      {outOfDate && <ConfinementPill confinement={confinement} note={KEEPS_RULES} />}
      <TabButton icon={X} label="Close terminal" onPress={onClose} />
    </div>
  );
}
