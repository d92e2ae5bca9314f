import { Popover } from "radix-ui";
import type { ReactNode } from "react";
import { requestFocus } from "../keyboard.ts";
import type { FocusTarget } from "../store.ts";

interface PopoverPanelProps extends Popover.PopoverContentProps {
  /** Where the keyboard goes if closing leaves it nowhere. By default it goes back to the trigger. */
  returnsTo?: FocusTarget;
}

export function PopoverPanel({ className, returnsTo, ...content }: PopoverPanelProps): ReactNode {
  const restoreFocus = (event: Event): void => {
    if (!returnsTo) return;
    event.preventDefault();
    if (document.activeElement === document.body) requestFocus(returnsTo);
  };
  return (
    <Popover.Portal>
      <Popover.Content
        className={`popover ${className}`}
        align="start"
        sideOffset={4}
        collisionPadding={8}
        onCloseAutoFocus={restoreFocus}
        {...content}
      />
    </Popover.Portal>
  );
}
