import type { Terminal } from "@xterm/xterm";
import { type ReactNode, useState } from "react";
import { cut } from "../../../common/text.ts";
import { Button } from "../../kit/buttons.tsx";
import { Modal } from "../../kit/modal.tsx";

const PREVIEW_LINES = 8;
const PREVIEW_CHARS = 200;
/** In a paste these would act as keys, and an Escape could end the bracket that keeps the rest from running. */
const CONTROL_CHARACTERS = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]/g;

function linesOf(text: string): string[] {
  return text.replace(/(\r\n?|\n)$/, "").split(/\r\n?|\n/);
}

/** `paste` asks first, through `dialog`, if the program would take each line as it comes. */
export function usePaste(terminal: Terminal | undefined): { paste(text: string): void; dialog: ReactNode } {
  const [pending, setPending] = useState<string>();
  const paste = (raw: string): void => {
    const text = raw.replace(CONTROL_CHARACTERS, "");
    if (!terminal || !text) return;
    const [first = "", ...rest] = linesOf(text);
    if (terminal.modes.bracketedPasteMode) terminal.paste(text);
    // A line copied with its ending waits for Enter.
    else if (rest.length === 0) terminal.paste(first);
    else setPending(text);
  };
  if (pending === undefined) return { paste, dialog: null };

  const lines = linesOf(pending);
  const answer = (text?: string): void => {
    setPending(undefined);
    if (text) terminal?.paste(text);
  };
  const preview = lines.slice(0, PREVIEW_LINES).map((line) => cut(line, PREVIEW_CHARS));
  const dialog = (
    <Modal title={`Paste ${lines.length.toLocaleString("en")} lines?`} onClose={() => answer()}>
      <p className="modal-text">Each line would run at once, as if you had pressed Enter.</p>
      <pre className="paste-preview">{[...preview, ...(lines.length > PREVIEW_LINES ? ["…"] : [])].join("\n")}</pre>
      <div className="modal-actions row">
        <Button onClick={() => answer()}>Cancel</Button>
        <Button onClick={() => answer(lines.join(" "))}>Paste as one line</Button>
        <Button tone="primary" onClick={() => answer(pending)}>
          Paste
        </Button>
      </div>
    </Modal>
  );
  return { paste, dialog };
}

const SET_CLIPBOARD = 52;

/** As tmux and vim do over ssh. Only while the person is in this terminal, and no program may read the clipboard. */
export function letProgramsCopy(terminal: Terminal): void {
  const copy = async (base64: string): Promise<void> => {
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    await navigator.clipboard.writeText(new TextDecoder().decode(bytes));
  };
  terminal.parser.registerOscHandler(SET_CLIPBOARD, (request) => {
    const base64 = request.split(";")[1];
    // A request to read is "?", which fails to decode.
    if (base64 && document.activeElement === terminal.textarea) copy(base64).catch(() => undefined);
    return true;
  });
}
