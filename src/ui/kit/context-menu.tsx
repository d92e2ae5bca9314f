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
  /** Puts the keyboard back, before the chosen entry may move it on. By default it goes to where it was. */
  onClosed?(): void;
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
            <span className="hint" aria-hidden>
              {entry.keys}
            </span>
          )}
        </Menu.Item>
      ))}
    </Menu.Group>
  ));
}

interface PointMenuProps extends Pick<ContextMenuProps, "groups"> {
  point: { left: number; top: number };
  title?: string;
  /** Whether the first entry gets the keyboard. */
  startsAtEntry: boolean;
  onClose(): void;
  /** Puts the keyboard back, before the chosen entry may move it on. */
  onClosed(): void;
}

/** Shown for as long as it is rendered. */
export function PointMenu({ point, title, groups, startsAtEntry, onClose, onClosed }: PointMenuProps): ReactNode {
  const chosen = useRef<MenuEntry>(undefined);
  const hasToEnter = useRef(startsAtEntry);
  // Radix does this after a key, but was not there to see the one that opened the menu.
  const enter = ({ currentTarget }: FocusEvent): void => {
    if (!hasToEnter.current) return;
    hasToEnter.current = false;
    currentTarget.querySelector<HTMLElement>("[role=menuitem]:not([data-disabled])")?.focus();
  };
  const finish = (event: Event): void => {
    event.preventDefault();
    if (document.activeElement === document.body) onClosed();
    chosen.current?.run();
  };
  return (
    <Menu.Root open modal={false} onOpenChange={onClose}>
      {createPortal(
        <Menu.Trigger asChild>
          <span aria-hidden style={{ position: "fixed", ...point }} />
        </Menu.Trigger>,
        document.body,
      )}
      <Menu.Portal>
        <Menu.Content
          className="menu context-menu"
          aria-label={title}
          aria-labelledby={undefined}
          side="right"
          sideOffset={2}
          align="start"
          collisionPadding={8}
          loop
          onFocus={enter}
          onCloseAutoFocus={finish}
        >
          {title && <Menu.Label className="menu-title hint">{title}</Menu.Label>}
          <Entries
            groups={groups}
            onChoose={(entry) => {
              chosen.current = entry;
            }}
          />
        </Menu.Content>
      </Menu.Portal>
    </Menu.Root>
  );
}

/** The menu exists only while it is open. Even a closed one of Radix does some work at every key press. */
export function ContextMenu({ groups, onClosed, children }: ContextMenuProps): ReactNode {
  const [opened, setOpened] = useState<Pick<PointMenuProps, "point" | "startsAtEntry" | "onClosed">>();
  const open = (event: MouseEvent): void => {
    if (event.defaultPrevented) return;
    event.preventDefault();
    const opener = document.activeElement;
    setOpened({
      point: { left: event.clientX, top: event.clientY },
      startsAtEntry: event.button !== RIGHT_BUTTON,
      onClosed: onClosed ?? (() => opener instanceof HTMLElement && opener.focus()),
    });
  };
  return (
    <>
      <Slot.Root onContextMenu={open}>{children}</Slot.Root>
      {opened && <PointMenu {...opened} groups={groups} onClose={() => setOpened(undefined)} />}
    </>
  );
}
