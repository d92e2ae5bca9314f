import type { Terminal } from "@xterm/xterm";
import { coreOf } from "./xterm-core.ts";

const skip = (): void => undefined;

/**
 * Leaves what is drawn in place until the returned function is called. After a reset xterm empties its rows, and
 * draws them again for the selection, even while drawing is held. The screen would flash blank under each picture.
 */
export function keepRows(terminal: Terminal): () => void {
  const renderer = coreOf(terminal)._renderService._renderer.value ?? {};
  Object.assign(renderer, { clear: skip, renderRows: skip });
  // That uncovers the methods of its class again.
  return () => {
    delete renderer.clear;
    delete renderer.renderRows;
  };
}
