import { Lock, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { type ReactNode, useState } from "react";
import type { Activity, TerminalInfo } from "../../../protocol/terminals.ts";
import { Tip } from "../../kit/tip.tsx";
import { showTerminal } from "../dock-actions.ts";

export interface Status {
  words: string;
  command?: string;
}

export function statusOf(activity: Activity): Status {
  switch (activity.kind) {
    case "running":
      return { words: activity.owner === "agent" ? "agent running" : "you running", command: activity.command };
    case "exited":
      return { words: `exited ${activity.code}` };
    default:
      return {
        words: { starting: "starting", idle: "idle", typing: "you typing", unknown: "no integration" }[activity.kind],
      };
  }
}

export function waitingStatus(command: string): Status {
  return { words: "Agent waiting for you", command };
}

export function spoken(status: Status | undefined): string {
  return [status?.words, status?.command].filter(Boolean).join(" ");
}

export function TabStatus({ status: { words, command } }: { status: Status }): ReactNode {
  return (
    <span className="tab-status">
      {` ${words} `}
      {command && <code>{`${command} `}</code>}
    </span>
  );
}

export const SHARING = { none: "not shared", read: "shared: Read only", "read-run": "shared: Read + run" };

/** The number is drawn only, and outside what an ellipsis may cut. A tab's name says it too. */
export function TabLabel({ label, number, tip = "" }: { label: string; number?: number; tip?: string }): ReactNode {
  return (
    <>
      <Tip text={tip}>
        <span className="tab-label">{`${label} `}</span>
      </Tip>
      {number !== undefined && <span className="tab-number" data-number={number} />}
    </>
  );
}

export function HiddenInputLock(): ReactNode {
  return (
    <Tip text="Hidden input: the agent can neither read nor type here.">
      <Lock className="tab-lock" role="img" aria-label="Hidden input" />
    </Tip>
  );
}

/** Lights the tab up once for each read that happens while it is in the window. */
function ReadFlash({ count }: { count: number }): ReactNode {
  const [shownCount, setShownCount] = useState(count);
  return count > shownCount && <span key={count} className="tab-read" onAnimationEnd={() => setShownCount(count)} />;
}

interface TabButtonProps {
  icon: LucideIcon;
  label: string;
  tip?: string;
  className?: string;
  onPress(): void;
}

/** A tab may hold nothing focusable, so these are for the pointer. The strip has keys for the same actions. */
export function TabButton({ icon: Icon, label, tip = label, className = "", onPress }: TabButtonProps): ReactNode {
  return (
    <Tip text={tip}>
      {/* biome-ignore lint/a11y/useSemanticElements lint/a11y/useFocusableInteractive lint/a11y/useKeyWithClickEvents: see above */}
      <span
        role="button"
        className={`icon-button tab-button ${className}`}
        aria-label={label}
        onClick={(event) => {
          event.stopPropagation();
          onPress();
        }}
      >
        <Icon />
      </span>
    </Tip>
  );
}

/** It closes a tab, as in a browser. */
const MIDDLE_BUTTON = 1;

interface TabProps extends ComponentProps<"div"> {
  tabId: string | null;
  terminal: TerminalInfo | undefined;
  /** What a screen reader says of it. The empty ones are left out. */
  phrases: (string | false | null | undefined)[];
  selected: boolean;
  onMiddleClick?(): void;
}

/** What the three kinds of tab have in common. */
export function Tab({ tabId, terminal, phrases, selected, onMiddleClick, children, ...element }: TabProps): ReactNode {
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the strip handles the keys
    <div
      role="tab"
      aria-label={phrases.filter(Boolean).join(", ")}
      aria-selected={selected}
      tabIndex={selected ? 0 : -1}
      data-id={tabId}
      data-exited={terminal?.activity.kind === "exited"}
      onClick={() => showTerminal(tabId)}
      onAuxClick={({ button }) => button === MIDDLE_BUTTON && onMiddleClick?.()}
      {...element}
    >
      {terminal && <ReadFlash key={terminal.id} count={terminal.readCount} />}
      {children}
    </div>
  );
}
