const CONTROL = "button, a[href], summary, [role=button], [role=menuitem], [role=option]";
/** A tab's double click renames it, so only some of the rules are for tabs. */
const CONTROL_OR_TAB = `${CONTROL}, [role=tab]`;
/** The usual limits of a double click. That is also about as long as it takes to see a change and hold a click back. */
export const QUICK_MS = 500;
const NEAR_PX = 4;

interface Press {
  control: Element | null;
  button: number;
  x: number;
  y: number;
  at: number;
}

let press: Press | undefined;
let earlierPress: Press | undefined;
let pointer = { x: Number.NaN, y: Number.NaN };
/** What the person has moved the pointer to, and not yet pressed. */
let aimedAt: Element | null = null;
/** What has taken its place. */
let intruder: { control: Element; at: number } | undefined;
let isIgnoring = false;

function closest({ target }: Event, selector: string): Element | null {
  return target instanceof Element ? target.closest(selector) : null;
}

function hasMoved({ x, y }: PointerEvent): boolean {
  return x !== pointer.x || y !== pointer.y;
}

function onPointerMove(event: PointerEvent): void {
  if (hasMoved(event)) aimedAt = closest(event, CONTROL_OR_TAB);
  pointer = { x: event.x, y: event.y };
}

/** The browser sends this also when the page has changed under a pointer that is still. */
function onPointerOver(event: PointerEvent): void {
  const control = closest(event, CONTROL_OR_TAB);
  if (hasMoved(event) || !aimedAt || !control || control === aimedAt) return;
  if (control !== intruder?.control) intruder = { control, at: performance.now() };
}

function onPointerDown(event: PointerEvent): void {
  const { button, x, y } = event;
  const at = performance.now();
  const earlier = press;
  earlierPress = earlier;
  press = { control: closest(event, button === 0 ? CONTROL : CONTROL_OR_TAB), button, x, y, at };
  isIgnoring = intruder?.control === closest(event, CONTROL_OR_TAB) && at - intruder.at < QUICK_MS;
  aimedAt = null;
  // This event has no click count. A second one would close the menu or dialog that the first has opened.
  const looksDouble =
    earlier?.control &&
    earlier.button === button &&
    at - earlier.at < QUICK_MS &&
    Math.hypot(x - earlier.x, y - earlier.y) <= NEAR_PX;
  if (isIgnoring || looksDouble) event.stopPropagation();
}

function onMouseEvent(event: MouseEvent): void {
  if (event.type === "mousedown" && event.detail > 1) {
    const [first, second] = [earlierPress?.control, press?.control];
    // The first click has moved this control on, and what lies there now must not get the second.
    if (
      press &&
      event.button === 0 &&
      first !== second &&
      first instanceof HTMLElement &&
      first.dataset.repeats === "follows"
    ) {
      first.click();
      press.control = first;
    }
    const repeats = first === second && second?.hasAttribute("data-repeats");
    isIgnoring ||= Boolean(first || second) && !repeats;
  }
  // A click that a key made has no count.
  if (!isIgnoring || event.detail === 0) return;
  event.preventDefault();
  event.stopPropagation();
}

/**
 * Drops the clicks that were not meant for what they land on: the rest of a double click, except on a control with
 * `data-repeats`, and a click on a control that has only just taken another's place under the pointer. With
 * `data-repeats="follows"` a control gets the rest even if it has moved away.
 */
export function guardClicks(): void {
  window.addEventListener("pointermove", onPointerMove, true);
  window.addEventListener("pointerover", onPointerOver, true);
  window.addEventListener("pointerdown", onPointerDown, true);
  for (const name of ["mousedown", "mouseup", "click", "auxclick", "dblclick"] as const)
    window.addEventListener(name, onMouseEvent, true);
  window.addEventListener(
    "keydown",
    () => {
      press = undefined;
    },
    true,
  );
}
