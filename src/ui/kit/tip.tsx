import { Tooltip } from "radix-ui";
import { type ReactNode, useState } from "react";

export function Tip({ text, keys, children }: { text: string; keys?: string; children: ReactNode }): ReactNode {
  const [open, setOpen] = useState(false);
  // After a right click it would cover the menu, and take the Escape that is meant for that.
  const onOpenChange = (wanted: boolean): void => setOpen(wanted && !document.querySelector("[role=menu]"));
  return (
    <Tooltip.Root disableHoverableContent open={open} onOpenChange={onOpenChange}>
      <Tooltip.Trigger asChild>{children}</Tooltip.Trigger>
      {text && (
        <Tooltip.Portal>
          <Tooltip.Content className="tip row" sideOffset={6} collisionPadding={8}>
            {text}
            {keys && <kbd>{keys}</kbd>}
          </Tooltip.Content>
        </Tooltip.Portal>
      )}
    </Tooltip.Root>
  );
}
