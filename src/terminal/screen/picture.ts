import type { Terminal as Emulator, IBuffer } from "@xterm/headless";
import { type Cell, RowWriter, styleOf } from "./picture-rows.ts";

interface CoreBuffer {
  scrollTop: number;
  scrollBottom: number;
  savedX: number;
  savedY: number;
  savedCurAttrData: Cell;
}

/** The state that xterm keeps to itself. Its version is pinned for this. */
interface Core {
  buffer: CoreBuffer;
  buffers: { normal: CoreBuffer };
  coreService: { isCursorHidden: boolean; decPrivateModes: { cursorStyle?: string; cursorBlink?: boolean } };
  coreMouseService: { activeEncoding: string };
  _charsetService: { charset: Record<string, string> | undefined };
  _inputHandler: { _curAttrData: Cell };
  _oscLinkService: { getLinkData(id: number): { uri: string } | undefined };
}

const MOUSE_MODES: Record<string, number> = { x10: 9, vt200: 1000, drag: 1002, any: 1003, SGR: 1006, SGR_PIXELS: 1016 };
const STEADY_CURSORS: Record<string, number> = { block: 2, underline: 4, bar: 6 };

/** Leaves the cursor at home, with no attributes. Switching to the alternate screen saves the cursor too. */
function saveCursor({ savedX, savedY, savedCurAttrData }: CoreBuffer, { baseY }: IBuffer, save: string): string {
  return `\x1b[${Math.max(0, savedY - baseY) + 1};${savedX + 1}H${styleOf(savedCurAttrData)}${save}\x1b[m\x1b[H`;
}

function describeModes({ modes }: Emulator, { coreService, coreMouseService, _charsetService }: Core): string {
  const { cursorStyle = "", cursorBlink } = coreService.decPrivateModes;
  const switchedOn = [
    modes.applicationCursorKeysMode && 1,
    modes.reverseWraparoundMode && 45,
    modes.applicationKeypadMode && 66,
    modes.sendFocusMode && 1004,
    modes.bracketedPasteMode && 2004,
    MOUSE_MODES[modes.mouseTrackingMode],
    MOUSE_MODES[coreMouseService.activeEncoding],
  ];
  return [
    ...switchedOn.map((mode) => mode && `\x1b[?${mode}h`),
    modes.insertMode && "\x1b[4h",
    !modes.wraparoundMode && "\x1b[?7l",
    coreService.isCursorHidden && "\x1b[?25l",
    STEADY_CURSORS[cursorStyle] && `\x1b[${STEADY_CURSORS[cursorStyle] - Number(cursorBlink)} q`,
    _charsetService.charset?.q === "─" && "\x1b(0",
  ]
    .filter(Boolean)
    .join("");
}

/**
 * Text that brings a fresh emulator to this one's state. xterm's own serialiser loses hyperlinks, several
 * modes and rows that hold only a background, and takes several times as long.
 */
export function takePicture(emulator: Emulator, withScrollback: boolean): string {
  const core = (emulator as unknown as { _core: Core })._core;
  const { normal, active } = emulator.buffer;
  const writerFor = (buffer: IBuffer): RowWriter =>
    new RowWriter(buffer, emulator.cols, (id) => core._oscLinkService.getLinkData(id)?.uri ?? "");
  const { scrollTop, scrollBottom } = core.buffer;
  const { originMode } = emulator.modes;
  return [
    writerFor(normal).rowsFrom(withScrollback ? 0 : normal.baseY),
    saveCursor(core.buffers.normal, normal, active === normal ? "\x1b7" : "\x1b[?1049h\x1b[m\x1b[2J"),
    active === normal ? "" : writerFor(active).rowsFrom(0) + saveCursor(core.buffer, active, "\x1b7"),
    // Each of these two sends the cursor home.
    `\x1b[${scrollTop + 1};${scrollBottom + 1}r${originMode ? "\x1b[?6h" : ""}`,
    writerFor(active).placeCursor(originMode ? scrollTop : 0),
    styleOf(core._inputHandler._curAttrData),
    describeModes(emulator, core),
  ].join("");
}
