/** The window's parts in reading order, each with what takes the keyboard there: the first of these that is shown. */
const REGIONS = [
  { area: ".sidebar", entries: [".conversation-open[aria-current=true]", ".sidebar-search input"] },
  { area: ".explorer", entries: [".file-tree"] },
  { area: ".transcript", entries: [".transcript-scroll", ".transcript :is(select, button)"] },
  { area: ".other-cards", entries: [".other-cards .approval"] },
  { area: ".composer", entries: [".composer textarea"] },
  // Not the terminal, whose program would get the next F6.
  { area: ".dock", entries: [".tab-strip [aria-selected=true]"] },
  { area: ".artifacts", entries: [".artifacts :is(figure, article)[tabindex]", ".artifact-tab[aria-pressed=true]"] },
];

function enter(entries: string[]): boolean {
  const entry = entries.map((one) => document.querySelector<HTMLElement>(one)).find((one) => one?.checkVisibility());
  if (!entry) return false;
  if (entry.tabIndex < 0) entry.tabIndex = -1;
  entry.focus();
  return true;
}

/** It passes over what is hidden, and goes round at the ends. */
export function stepRegion(by: 1 | -1): void {
  const here = REGIONS.findLastIndex(({ area }) => document.activeElement?.closest(area));
  const from = here < 0 && by < 0 ? 0 : here;
  for (let steps = 1; steps <= REGIONS.length; steps++)
    if (enter(REGIONS.at((from + by * steps) % REGIONS.length)?.entries ?? [])) return;
}
