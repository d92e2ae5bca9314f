/** Holds the width of all that lies before this button in the strip, until the returned function is called. */
function holdWidths(bar: HTMLElement, button: Element): () => void {
  const before = [...bar.querySelectorAll<HTMLElement>(".tab")].filter(
    (tab) => button.compareDocumentPosition(tab) & Node.DOCUMENT_POSITION_PRECEDING,
  );
  const parts = before.map((tab) => (tab.contains(button) && button.closest<HTMLElement>(".tab-main")) || tab);
  const widths = parts.map((part) => part.getBoundingClientRect().width);
  for (const [index, part] of parts.entries()) {
    part.style.width = `${widths[index]}px`;
    part.toggleAttribute("data-held", true);
  }
  return () => {
    for (const part of parts) {
      part.style.width = "";
      part.toggleAttribute("data-held", false);
    }
  };
}

/** Labels and statuses change by themselves. A button of the strip stays under the pointer all the same. */
export function keepTabsSteady(bar: HTMLElement | null): (() => void) | undefined {
  if (!bar) return undefined;
  let held: { within: Element; release(): void; wasPressed?: boolean } | undefined;
  const release = (): void => {
    held?.release();
    held = undefined;
  };
  const follow = ({ target }: PointerEvent): void => {
    // The whole tab counts, so that nothing jumps on the way from its eye to its "×".
    if (!(target instanceof Element) || held?.within.contains(target)) return;
    release();
    const button = target.closest(".tab-button, .new-tab");
    if (button) held = { within: button.closest(".tab") ?? button, release: holdWidths(bar, button) };
  };
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  bar.addEventListener("pointerover", follow, options);
  bar.addEventListener("pointerleave", release, { signal: listening.signal });
  bar.addEventListener("click", () => held && Object.assign(held, { wasPressed: true }), options);
  // The pointer has done its work, and is merely left there.
  window.addEventListener("keydown", () => held?.wasPressed && release(), options);
  return () => listening.abort();
}
