import { DropdownMenu as Menu, Slot } from "radix-ui";
import { type FocusEvent, type MouseEvent, type ReactNode, useRef, useState } from "react";
import { createPortal } from "react-dom";

export const RIGHT_BUTTON = 2;

export interface MenuEntry {
  label: string;
  keys?: string;
  disabled?: boolean;
  run(): unknown;
}

interface ContextMenuProps {
  /** Asked when the menu opens. A line stands between the groups. */
  groups(): MenuEntry[][];
  /** Puts the keyboard back, before the chosen entry may move it on. */
  onClosed(): void;
  children: ReactNode;
}

function Entries({
  groups,
  onChoose,
}: Pick<ContextMenuProps, "groups"> & { onChoose(entry: MenuEntry): void }): ReactNode {
  return groups().map((entries) => (
    <Menu.Group key={entries[0]?.label}>
      {entries.map((entry) => (
        <Menu.Item key={entry.label} disabled={entry.disabled} onSelect={() => onChoose(entry)}>
          {entry.label}
          {entry.keys && (
            <span className="menu-keys" aria-hidden>
              {entry.keys}
            </span>
          )}
        </Menu.Item>
      ))}
    </Menu.Group>
  ));
}

/** The menu exists only while it is open. Even a closed one of Radix does some work at every key press. */
export function ContextMenu({ groups, onClosed, children }: ContextMenuProps): ReactNode {
  const [point, setPoint] = useState<{ left: number; top: number }>();
  const chosen = useRef<MenuEntry>(undefined);
  const startsAtEntry = useRef(false);
  const open = (event: MouseEvent): void => {
    if (event.defaultPrevented) return;
    event.preventDefault();
    startsAtEntry.current = event.button !== RIGHT_BUTTON;
    setPoint({ left: event.clientX, top: event.clientY });
  };
  // Radix does this after a key, but was not there to see the one that opened the menu.
  const enter = ({ currentTarget }: FocusEvent): void => {
    if (!startsAtEntry.current) return;
    startsAtEntry.current = false;
    currentTarget.querySelector<HTMLElement>("[role=menuitem]:not([data-disabled])")?.focus();
  };
  const finish = (event: Event): void => {
    event.preventDefault();
    if (document.activeElement === document.body) onClosed();
    chosen.current?.run();
    chosen.current = undefined;
  };
  return (
    <>
      <Slot.Root onContextMenu={open}>{children}</Slot.Root>
      {point && (
        <Menu.Root open modal={false} onOpenChange={() => setPoint(undefined)}>
          {createPortal(
            <Menu.Trigger asChild>
              <span aria-hidden style={{ position: "fixed", ...point }} />
            </Menu.Trigger>,
            document.body,
          )}
          <Menu.Portal>
            <Menu.Content
              className="menu context-menu"
              aria-labelledby={undefined}
              side="right"
              sideOffset={2}
              align="start"
              collisionPadding={8}
              loop
              onFocus={enter}
              onCloseAutoFocus={finish}
            >
              <Entries
                groups={groups}
                onChoose={(entry) => {
                  chosen.current = entry;
                }}
              />
            </Menu.Content>
          </Menu.Portal>
        </Menu.Root>
      )}
    </>
  );
}
