import { Bot, X } from "lucide-react";
import type { ReactNode } from "react";
import type { AgentShellInfo } from "../../protocol/terminals.ts";
import { Tip } from "../kit/tip.tsx";
import { ConfinementPill, confinementLabel } from "./confinement-pill.tsx";
import { hideDock, showTerminal } from "./dock-actions.ts";
import { TabButton } from "./tab-button.tsx";
import { HiddenInputLock, ReadFlash, spoken, statusOf, TabStatus, waitingStatus } from "./tab-status.tsx";

export function AgentTab({ shell, selected }: { shell: AgentShellInfo | undefined; selected: boolean }): ReactNode {
  const waitingCommand = shell?.waitingCommand ?? null;
  const status = waitingCommand === null ? shell && statusOf(shell.activity) : waitingStatus(waitingCommand);
  const next = shell?.outOfDate
    ? "The folder or settings have changed: the agent's next command gets a new shell."
    : "";
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the strip handles the keys
    <div
      className="tab agent-tab"
      role="tab"
      aria-label={["Agent", spoken(status), shell && confinementLabel(shell.confinement)].filter(Boolean).join(", ")}
      aria-selected={selected}
      tabIndex={selected ? 0 : -1}
      data-waiting={waitingCommand !== null}
      data-exited={shell?.activity.kind === "exited"}
      onClick={() => showTerminal()}
    >
      {shell && <ReadFlash key={shell.id} count={shell.readCount} />}
      <Bot className="tab-icon" />
      <Tip text={shell?.title ?? ""}>
        <span className="tab-label">Agent</span>
      </Tip>
      {shell?.hiddenInput && <HiddenInputLock />}
      {status && <TabStatus status={status} />}
      {shell && <ConfinementPill confinement={shell.confinement} note={next} />}
      <TabButton icon={X} label="Close terminal" tip="Hide the dock. The shell keeps running." onPress={hideDock} />
    </div>
  );
}
