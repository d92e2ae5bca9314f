import { Check, Eye, Play } from "lucide-react";
import { Popover } from "radix-ui";
import { type FormEvent, type ReactNode, useId, useState } from "react";
import { MAX_TAB_NAME_UNITS } from "../../../protocol/limits.ts";
import { allTerminals, type ShareLevel, type TabInfo } from "../../../protocol/terminals.ts";
import { act } from "../../host/connection.ts";
import { Button } from "../../kit/buttons.tsx";
import { Confirm } from "../../kit/modal.tsx";
import { PopoverPanel } from "../../kit/popover.tsx";
import { useApp } from "../../store.ts";

interface TabPopoverProps {
  /** Null for the Agent tab. */
  terminalId: string | null;
  title: string;
  className: string;
  onClose(): void;
  children: ReactNode;
}

/** A small question under a tab. */
export function TabPopover({ terminalId, title, className, onClose, children }: TabPopoverProps): ReactNode {
  const id = useId();
  const [anchor] = useState(() => ({
    current: document.querySelector(terminalId ? `.tab[data-id="${terminalId}"]` : ".agent-tab") ?? document.body,
  }));
  return (
    <Popover.Root open onOpenChange={onClose}>
      <Popover.Anchor virtualRef={anchor} />
      <PopoverPanel className={className} aria-labelledby={id} returnsTo="terminal">
        <h2 id={id}>{title}</h2>
        {children}
      </PopoverPanel>
    </Popover.Root>
  );
}

const CHOICES = [
  { level: "read", icon: Eye, name: "Read only", help: "The agent can read the screen and scrollback." },
  { level: "read-run", icon: Play, name: "Read + run", help: "It can also run the commands that you approve." },
] as const;

interface SharePopoverProps {
  tab: TabInfo;
  onClose(): void;
}

export function SharePopover({ tab, onClose }: SharePopoverProps): ReactNode {
  const terminalId = tab.id;
  const [remember, setRemember] = useState(false);
  const id = useId();
  const title = tab.shared === "none" ? "Share this terminal with the agent" : "Change what the agent may do here";
  const share = (level: ShareLevel): void => {
    void act("shareTab", { terminalId, level });
    if (remember) void act("changeSetting", { key: "terminal.whenSharing", value: level });
    onClose();
  };
  return (
    <TabPopover terminalId={terminalId} title={title} className="share" onClose={onClose}>
      {CHOICES.map(({ level, icon: Icon, name, help }) => (
        <div key={level} className="share-choice">
          {level === tab.shared ? <Check className="share-current" /> : <Icon />}
          <button
            type="button"
            aria-current={level === tab.shared}
            aria-describedby={id + level}
            onClick={() => share(level)}
          >
            {name}
          </button>
          <span className="hint" id={id + level}>
            {help}
          </span>
        </div>
      ))}
      {tab.mayMissHiddenInput && (
        <p className="hint">On this system Tandem can miss a password prompt. Stop sharing before you answer one.</p>
      )}
      <label>
        <input type="checkbox" checked={remember} onChange={({ target }) => setRemember(target.checked)} />
        Remember this, don't ask again
      </label>
    </TabPopover>
  );
}

export function RenamePopover({ tab, onClose }: { tab: TabInfo; onClose(): void }): ReactNode {
  const rename = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    void act("renameTab", { terminalId: tab.id, name: String(new FormData(event.currentTarget).get("name")) });
    onClose();
  };
  return (
    <TabPopover terminalId={tab.id} title="Rename this terminal" className="rename" onClose={onClose}>
      <form onSubmit={rename}>
        <input
          name="name"
          className="field"
          aria-label="Terminal name"
          placeholder="Empty for the program's name"
          autoComplete="off"
          maxLength={MAX_TAB_NAME_UNITS}
          defaultValue={tab.name ?? ""}
        />
        <Button type="submit" tone="primary">
          Rename
        </Button>
      </form>
    </TabPopover>
  );
}

interface CloseQuestionProps {
  terminalId: string;
  /** What the host named when it left the tab open. */
  program: string;
  onAnswer(confirmed: boolean): void;
}

/** It follows the terminal while it is open: the program may end, or give way to another. */
export function CloseQuestion({ terminalId, program, onAnswer }: CloseQuestionProps): ReactNode {
  const occupant = useApp(({ dock }) => allTerminals(dock).find(({ id }) => id === terminalId)?.occupant ?? null);
  // The state can be older than the host's answer, so only a change in it counts.
  const [known, setKnown] = useState({ occupant, program, hasEnded: false });
  if (occupant !== known.occupant) setKnown({ occupant, program: occupant ?? known.program, hasEnded: !occupant });
  return (
    <Confirm title="Close this terminal?" action="Close anyway" onAnswer={onAnswer}>
      {known.hasEnded ? (
        "Nothing is running in it any more."
      ) : (
        <>
          <code>{known.program}</code> is still running in it, and will be ended.
        </>
      )}
    </Confirm>
  );
}
