import { type KeyboardEvent, type PointerEvent, type ReactNode, useRef } from "react";
import { AXES, type Divider, directionOf, type Side, sizesAt } from "./geometry.ts";
import { moveDivider, stepDivider } from "./split-actions.ts";

const ARROWS: Record<string, Side> = { ArrowLeft: "left", ArrowRight: "right", ArrowUp: "up", ArrowDown: "down" };

interface PaneDividerProps {
  divider: Divider;
  /** Gets the passing sizes, and undefined once the host holds them. */
  onDrag(sizes: number[] | undefined): void;
}

/** The line between two parts of a split. A drag or an arrow key moves it, and a double click or Enter centres it. */
export function PaneDivider({ divider, onDrag }: PaneDividerProps): ReactNode {
  const { pane, direction, box, offset, minOffset, maxOffset } = divider;
  const { start, length, crossStart, cross } = AXES[direction];
  const pointer = direction === "right" ? "clientX" : "clientY";
  const drag = useRef<{ origin: number; latest?: number }>(undefined);
  const percent = (px: number): number => Math.round((100 * px) / box[length]);

  const grab = (event: PointerEvent): void => {
    if (event.button !== 0) return;
    // The keyboard stays in its pane.
    event.preventDefault();
    event.currentTarget.setPointerCapture(event.pointerId);
    drag.current = { origin: event[pointer] - offset };
  };
  const follow = (event: PointerEvent): void => {
    if (!drag.current) return;
    drag.current.latest = event[pointer] - drag.current.origin;
    onDrag(sizesAt(divider, drag.current.latest));
  };
  const drop = async (): Promise<void> => {
    const latest = drag.current?.latest;
    drag.current = undefined;
    if (latest === undefined) return;
    await moveDivider(divider, latest);
    onDrag(undefined);
  };
  const centre = (): void => void moveDivider(divider, box[length] / 2);
  const onKeyDown = ({ key }: KeyboardEvent): void => {
    const side = ARROWS[key];
    if (key === "Enter") centre();
    else if (side && directionOf(side) === direction)
      stepDivider(({ dividers }) => dividers.find((one) => one.pane === pane), side);
  };
  return (
    <hr
      className="edge pane-divider"
      aria-label="Resize panes"
      aria-orientation={direction === "right" ? "vertical" : "horizontal"}
      aria-valuenow={percent(offset)}
      aria-valuemin={percent(minOffset)}
      aria-valuemax={percent(maxOffset)}
      tabIndex={0}
      style={{ [start]: Math.round(box[start] + offset), [crossStart]: box[crossStart], [cross]: box[cross] }}
      onPointerDown={grab}
      onPointerMove={follow}
      onLostPointerCapture={drop}
      onDoubleClick={centre}
      onKeyDown={onKeyDown}
    />
  );
}
