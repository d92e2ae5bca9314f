import { type KeyboardEvent, type PointerEvent, type ReactNode, useRef } from "react";

const KEY_STEP_PX = 20;
const SIDES = {
  top: { orientation: "horizontal", pointer: "clientY", drawn: "offsetHeight", grow: "ArrowUp", shrink: "ArrowDown" },
  left: { orientation: "vertical", pointer: "clientX", drawn: "offsetWidth", grow: "ArrowLeft", shrink: "ArrowRight" },
} as const;

interface EdgeProps {
  label: string;
  side: keyof typeof SIDES;
  sizePx: number;
  minPx: number;
  maxPx(): number;
  /** `isFinal` at the end of a drag, and for a key. */
  onResize(sizePx: number, isFinal: boolean): void;
}

/** Resizes its parent. It goes on from the size as drawn, which is less than `sizePx` where the window lacks the room. */
export function Edge({ label, side, sizePx, minPx, maxPx, onResize }: EdgeProps): ReactNode {
  const { orientation, pointer, drawn, grow, shrink } = SIDES[side];
  const drag = useRef<{ farSide: number; latestPx?: number }>(undefined);
  const clamp = (px: number): number => Math.round(Math.max(minPx, Math.min(px, maxPx())));
  const drawnPx = (edge: Element): number => edge.parentElement?.[drawn] ?? sizePx;

  const start = (event: PointerEvent): void => {
    if (event.button !== 0) return;
    event.preventDefault();
    event.currentTarget.setPointerCapture(event.pointerId);
    drag.current = { farSide: event[pointer] + drawnPx(event.currentTarget) };
  };
  const follow = (event: PointerEvent): void => {
    if (!drag.current) return;
    drag.current.latestPx = clamp(drag.current.farSide - event[pointer]);
    onResize(drag.current.latestPx, false);
  };
  const finish = (): void => {
    if (drag.current?.latestPx !== undefined) onResize(drag.current.latestPx, true);
    drag.current = undefined;
  };
  const step = ({ key, currentTarget }: KeyboardEvent): void => {
    if (key === grow || key === shrink)
      onResize(clamp(drawnPx(currentTarget) + (key === grow ? KEY_STEP_PX : -KEY_STEP_PX)), true);
  };
  return (
    <hr
      className="edge"
      aria-label={label}
      aria-orientation={orientation}
      aria-valuenow={sizePx}
      aria-valuemin={minPx}
      aria-valuemax={maxPx()}
      tabIndex={0}
      onPointerDown={start}
      onPointerMove={follow}
      onPointerUp={finish}
      onPointerCancel={finish}
      onKeyDown={step}
    />
  );
}
