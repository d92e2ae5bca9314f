import type { Terminal } from "@xterm/xterm";

/** The private parts of xterm that the dock relies on. Check them when xterm is upgraded. */
interface Core {
  _renderService: { _renderer: { value?: { clear?: () => void; renderRows?: () => void } } };
  _syncTextArea(): void;
}

function coreOf(terminal: Terminal): Core {
  return (terminal as unknown as { _core: Core })._core;
}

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

const COLOUR_CODES = [4, 10, 11, 12];

/** The host's emulator answers a program's queries. A second answer from here would arrive as typing. */
export function silenceQueries({ parser }: Terminal): void {
  const swallow = (): boolean => true;
  for (const query of [
    { final: "c" },
    { prefix: ">", final: "c" },
    { final: "n" },
    { prefix: "?", final: "n" },
    { intermediates: "$", final: "p" },
    { prefix: "?", intermediates: "$", final: "p" },
    { prefix: ">", final: "q" },
  ]) {
    parser.registerCsiHandler(query, swallow);
  }
  parser.registerDcsHandler({ intermediates: "$", final: "q" }, swallow);
  for (const code of COLOUR_CODES) parser.registerOscHandler(code, (request) => request.includes("?"));
}
