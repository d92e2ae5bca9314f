import { SquareTerminal, X } from "lucide-react";
import { Popover } from "radix-ui";
import type { ReactNode } from "react";
import type { Snapshot } from "../../protocol/conversations.ts";
import { IconButton } from "../kit/buttons.tsx";
import { PopoverPanel } from "../kit/popover.tsx";
import { countOf, maskNote } from "./tool-rows/tool-summary.ts";

/** With `onRemove` it announces what will be sent; without, it shows what was. */
export function SnapshotChip({ snapshot, onRemove }: { snapshot: Snapshot; onRemove?(): void }): ReactNode {
  const { label, lines, masked, text } = snapshot;
  const heading = onRemove ? "This goes with your message" : "This went with your message";
  return (
    <div className="chip">
      <Popover.Root>
        <Popover.Trigger className="quiet-button">
          <SquareTerminal />
          <span>
            Terminal: {label} · {lines === 0 ? "no output" : countOf(lines, "line")}
          </span>
        </Popover.Trigger>
        <PopoverPanel
          className="snapshot"
          aria-label={heading}
          side="top"
          align={onRemove ? "start" : "end"}
          sideOffset={6}
        >
          <h2>{[heading, ...(masked ? [maskNote(masked)] : [])].join(" · ")}</h2>
          <pre>{text}</pre>
        </PopoverPanel>
      </Popover.Root>
      {onRemove && <IconButton icon={X} label="Remove terminal snapshot" onClick={onRemove} />}
    </div>
  );
}
