import type { Terminal } from "@xterm/xterm";
import { coreOf } from "./xterm-core.ts";

const PAUSE_MS = 300;

/**
 * xterm keeps its hidden text field on the cursor, so that an input method's window opens there. Moving it with
 * every key lays the page out a second time before each echo. So it follows at a pause, or as a composition starts.
 */
export function anchorImeLazily(terminal: Terminal): () => void {
  const core = coreOf(terminal);
  const follow = core._syncTextArea.bind(core);
  let timer: number | undefined;
  let movedAt = 0;
  const followAtPause = (): void => {
    const leftMs = movedAt + PAUSE_MS - performance.now();
    timer = leftMs > 0 ? window.setTimeout(followAtPause, leftMs) : undefined;
    if (timer === undefined) follow();
  };
  core._syncTextArea = () => {
    movedAt = performance.now();
    // A screen magnifier follows the field too.
    if (terminal.options.screenReaderMode) follow();
    else timer ??= window.setTimeout(followAtPause, PAUSE_MS);
  };
  terminal.element?.addEventListener("compositionstart", follow, true);
  return () => clearTimeout(timer);
}
