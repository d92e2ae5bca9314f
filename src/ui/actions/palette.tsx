import { Dialog } from "radix-ui";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useState } from "react";
import { flushSync } from "react-dom";
import { create } from "zustand";
import type { ShortcutAction } from "../../protocol/shortcuts.ts";
import { Option, useListChoice } from "../chat/composer/option-list.tsx";
import { actionFor, localChord } from "../dock/shortcuts/chords.ts";
import { requestFocus } from "../keyboard.ts";
import { type PaletteRow, useActionRows, useConversationRows, useFileRows } from "./palette-rows.tsx";

const MAX_QUERY_CHARS = 1000;

const MODES = {
  actions: { list: "Actions", prompt: "Find an action", useRows: useActionRows },
  conversations: { list: "Conversations", prompt: "Go to a conversation", useRows: useConversationRows },
  files: { list: "Files", prompt: "Open a file", useRows: useFileRows },
  editor: { list: "Files", prompt: "Open a file in your editor", useRows: useFileRows },
};
type Mode = keyof typeof MODES;

const OPENED_BY: Partial<Record<ShortcutAction, Mode>> = {
  palette: "actions",
  goToConversation: "conversations",
  openFile: "files",
  openInEditor: "editor",
};

const usePalette = create<{ mode?: Mode; opener?: Element | null }>(() => ({}));

export function openPalette(mode: Mode): void {
  // Never back to a card's button, which a second Enter would press.
  const opener = document.activeElement?.closest(".approval") ?? document.activeElement;
  // At once, since the next key is already meant for it.
  flushSync(() => usePalette.setState((open) => ({ mode, opener: open.mode ? open.opener : opener })));
}

/** The keyboard goes back before an action runs, so that this works on what had it, and may move it on. */
function closePalette(): void {
  const { opener } = usePalette.getState();
  flushSync(() => usePalette.setState({ mode: undefined, opener: undefined }));
  // That may select a pane, whose actions have to be on offer by then.
  if (opener instanceof HTMLElement) flushSync(() => opener.focus({ preventScroll: true }));
  if (document.activeElement === document.body) flushSync(() => requestFocus("message"));
}

function choose(row: PaletteRow, withMod: boolean): void {
  closePalette();
  row.run(withMod);
}

interface SearchProps {
  mode: Mode;
  conversationId: string;
}

/** Its rows come from a hook, so one of these keeps to one mode. */
function Search({ mode, conversationId }: SearchProps): ReactNode {
  const { list, prompt, useRows } = MODES[mode];
  const [query, setQuery] = useState("");
  const { rows, note, isWaiting } = useRows(query.trim(), conversationId, mode === "editor");
  const { index, move } = useListChoice(rows.length, query, 0);
  const id = useId();
  const highlighted = rows[index];
  // An Enter that came before the rows did.
  const [early, setEarly] = useState<{ withMod: boolean }>();
  useEffect(() => {
    if (!early || isWaiting) return;
    setEarly(undefined);
    if (highlighted) queueMicrotask(() => choose(highlighted, early.withMod));
  }, [early, isWaiting, highlighted]);

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.nativeEvent.isComposing || move(event)) return;
    const action = actionFor(event.nativeEvent);
    const wanted = action && OPENED_BY[action];
    if (wanted) return usePalette.setState({ mode: wanted });
    if (event.key !== "Enter") return;
    event.preventDefault();
    const withMod = event.ctrlKey || event.metaKey;
    if (highlighted) choose(highlighted, withMod);
    else if (isWaiting) setEarly({ withMod });
  };
  return (
    <>
      <input
        // biome-ignore lint/a11y/noAutofocus: the person has just asked for it
        autoFocus
        role="combobox"
        aria-label={prompt}
        aria-expanded={rows.length > 0}
        aria-controls={id}
        aria-autocomplete="list"
        aria-activedescendant={highlighted && `${id}-${index}`}
        placeholder={prompt}
        spellCheck={false}
        maxLength={MAX_QUERY_CHARS}
        value={query}
        onChange={({ target }) => {
          setEarly(undefined);
          setQuery(target.value);
        }}
        onKeyDown={onKeyDown}
      />
      <div id={id} className="options" role="listbox" aria-label={list}>
        {rows.map((row, position) => (
          <Option
            key={row.key}
            id={`${id}-${position}`}
            highlighted={position === index}
            onChoose={() => choose(row, false)}
          >
            {row.content}
          </Option>
        ))}
      </div>
      <p className="hint" role="status">
        {note}
      </p>
      {list === "Files" && (
        <footer className="row hint">
          <span>Add :42 for a line</span>
          <kbd>{localChord("Mod+Enter")}</kbd> {mode === "files" ? "opens it in your editor" : "opens it in the panel"}
        </footer>
      )}
    </>
  );
}

export function Palette({ conversationId }: { conversationId: string }): ReactNode {
  const mode = usePalette((palette) => palette.mode);
  if (!mode) return null;
  return (
    <Dialog.Root open onOpenChange={closePalette}>
      <Dialog.Portal>
        <Dialog.Overlay className="overlay palette-overlay" />
        <Dialog.Content
          className="modal palette"
          aria-describedby={undefined}
          onCloseAutoFocus={(event) => event.preventDefault()}
        >
          <Dialog.Title hidden>Command palette</Dialog.Title>
          <Search key={mode} mode={mode} conversationId={conversationId} />
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
