import { z } from "zod";
import { id, path, size, terminal } from "./call-fields.ts";
import { MAX_LINKS_PER_LINE } from "./limits.ts";
import type { CommandLocation } from "./terminals.ts";

const colour = z.string().regex(/^#[0-9a-f]{6}$/i);
const view = z.object({ viewId: z.uint32() });

/** The calls through which a window shows a terminal's contents. */
export const VIEW_CALL_INPUTS = {
  attachView: view.extend({ terminalId: id, size }),
  resizeView: view.extend({ size }),
  showView: view.extend({ visible: z.boolean() }),
  detachView: view,
  setColours: z.object({ foreground: colour, background: colour, ansi: z.array(colour).length(16) }),
  locateCommand: terminal.extend({ commandId: id }),
  readCommandOutput: terminal.extend({ commandId: id }),
  clearTerminal: terminal,
  findFiles: terminal.extend({ commandId: id.nullable(), texts: z.array(path).max(MAX_LINKS_PER_LINE) }),
  openUrl: z.object({ url: z.url({ protocol: /^https?$/ }) }),
};

export interface CommandOutput {
  text: string;
  /** False if its start has left the scrollback. */
  isWhole: boolean;
}

export interface ViewCallOutputs {
  readCommandOutput: CommandOutput | null;
  /** For each text: its file, or the several that it could mean. */
  findFiles: (string | string[] | null)[];
  locateCommand: CommandLocation;
}
