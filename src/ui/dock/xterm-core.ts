import type { Terminal } from "@xterm/xterm";

/** The private parts of xterm that the dock relies on. Check them when xterm is upgraded. */
interface Core {
  _renderService: { _renderer: { value?: { clear?: () => void; renderRows?: () => void } } };
  _syncTextArea(): void;
}

export function coreOf(terminal: Terminal): Core {
  return (terminal as unknown as { _core: Core })._core;
}
