import { X } from "lucide-react";
import { Popover } from "radix-ui";
import type { ReactNode } from "react";
import { IconButton } from "../kit/buttons.tsx";
import { PopoverPanel } from "../kit/popover.tsx";

/** With `onRemove` a chip announces what will be sent; without, it shows what was. */
export interface Controls {
  onRemove?(): void;
  onOpen?(): void;
}

export interface ChipFrameProps extends Controls {
  text: string;
  removeLabel: string;
  icon: ReactNode;
  /** After the heading of what a click shows. */
  remark?: string;
  children: ReactNode;
}

export function ChipFrame({ text, removeLabel, icon, remark, onRemove, onOpen, children }: ChipFrameProps): ReactNode {
  const heading = onRemove ? "This goes with your message" : "This went with your message";
  return (
    <div className="chip">
      <Popover.Root onOpenChange={(isOpen) => isOpen && onOpen?.()}>
        <Popover.Trigger className="quiet-button">
          {icon}
          <span>{text}</span>
        </Popover.Trigger>
        <PopoverPanel
          className="snapshot"
          aria-label={heading}
          side="top"
          align={onRemove ? "start" : "end"}
          sideOffset={6}
        >
          <h2>{[heading, remark].filter(Boolean).join(" · ")}</h2>
          {children}
        </PopoverPanel>
      </Popover.Root>
      {onRemove && <IconButton icon={X} label={removeLabel} onClick={onRemove} />}
    </div>
  );
}
