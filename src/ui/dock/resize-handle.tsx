import type { ReactNode } from "react";
import { MIN_DOCK_HEIGHT_PX } from "../../protocol/limits.ts";
import { act } from "../connection.ts";
import { Edge } from "../kit/edge.tsx";

/** What the header and the message box need. */
const RESERVED_PX = 160;

interface ResizeHandleProps {
  height: number;
  /** Gets the passing height, and undefined once the setting holds it. */
  onDrag(height: number | undefined): void;
}

export function ResizeHandle({ height, onDrag }: ResizeHandleProps): ReactNode {
  const resize = async (value: number, isFinal: boolean): Promise<void> => {
    onDrag(value);
    if (!isFinal) return;
    await act("changeSetting", { key: "terminal.dockHeight", value });
    onDrag(undefined);
  };
  return (
    <Edge
      label="Resize dock"
      className="dock-resize"
      side="top"
      sizePx={height}
      minPx={MIN_DOCK_HEIGHT_PX}
      maxPx={() => window.innerHeight - RESERVED_PX}
      onResize={resize}
    />
  );
}
