import { SquareTerminal } from "lucide-react";
import type { ReactNode } from "react";
import type { Snapshot } from "../../protocol/conversations.ts";
import { useNumbered } from "../dock/layout.ts";
import { ChipFrame } from "./chip-frame.tsx";
import { countOf, maskNote } from "./tool-rows/tool-summary.ts";

/** With `onRemove` it announces what will be sent; without, it shows what was. */
export function SnapshotChip({ snapshot, onRemove }: { snapshot: Snapshot; onRemove?(): void }): ReactNode {
  const { lines, masked, text } = snapshot;
  const label = useNumbered(snapshot.label, onRemove && snapshot.terminalId);
  return (
    <ChipFrame
      icon={<SquareTerminal />}
      text={`Terminal: ${label} · ${lines === 0 ? "no output" : countOf(lines, "line")}`}
      remark={masked ? maskNote(masked) : undefined}
      removeLabel="Remove terminal snapshot"
      onRemove={onRemove}
    >
      <pre>{text}</pre>
    </ChipFrame>
  );
}
