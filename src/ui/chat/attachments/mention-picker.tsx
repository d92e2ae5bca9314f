import { FileText, Folder, SquareTerminal } from "lucide-react";
import { type ReactNode, type RefObject, useEffect, useMemo, useState } from "react";
import { spellOut } from "../../../common/text.ts";
import { type Mentionables, TERMINAL_MENTION } from "../../../protocol/attachments.ts";
import { call } from "../../host/connection.ts";
import { useFolderInView } from "../../store.ts";
import type { Suggestion } from "../composer/completion.tsx";
import { noteMention } from "./draft-mentions.ts";
import { type TypedMention, writeMention } from "./mention-syntax.ts";
import { PathIndex } from "./path-index.ts";

const MAX_SHOWN = 12;

interface Listing extends Omit<Mentionables, "paths"> {
  conversationId: string;
  folder: string;
  index: PathIndex;
}

/** The last one, which serves while the host looks again. */
let kept: Listing | undefined;

/** Asked for each time that the picker opens. A string is why there is none. */
export function useListing(conversationId: string, isOpen: boolean): Listing | string | undefined {
  const folder = useFolderInView();
  const [answer, setAnswer] = useState<Listing | string | undefined>(kept);
  useEffect(() => {
    if (!isOpen) return;
    let isCurrent = true;
    const known = kept;
    void call("listMentionables", { conversationId, knownVersion: known?.version }).then((reply) => {
      if (!reply.ok) return isCurrent && setAnswer(reply.message);
      const { paths, ...rest } = reply.value;
      const index = known && paths === undefined ? known.index : new PathIndex(paths ?? "");
      kept = { ...rest, conversationId, folder, index };
      if (isCurrent) setAnswer(kept);
    });
    return () => {
      isCurrent = false;
    };
  }, [conversationId, folder, isOpen]);
  return typeof answer === "string" || (answer?.folder === folder && answer.conversationId === conversationId)
    ? answer
    : undefined;
}

export function PathRow({ path }: { path: string }): ReactNode {
  const [, folder = "", name = path] = /^(.*\/)?([^/]+\/?)$/s.exec(path) ?? [];
  return (
    <>
      {path.endsWith("/") ? <Folder /> : <FileText />}
      <span className="mention-name">{spellOut(name)}</span>
      <span className="option-note">{spellOut(folder.slice(0, -1))}</span>
    </>
  );
}

/** What the `@` at the caret could name, and what to say beside or in place of that. */
export function useMentionSuggestions(
  conversationId: string,
  draft: string,
  typed: TypedMention | undefined,
  box: RefObject<HTMLTextAreaElement | null>,
  onCaret: (caret: number) => void,
): { suggestions: Suggestion[]; note?: string } {
  const listing = useListing(conversationId, typed !== undefined);
  const index = typeof listing === "object" ? listing.index : undefined;
  const query = typed?.query.replace(/^\.\//, "");
  const paths = useMemo(() => (index && query !== undefined ? index.find(query, MAX_SHOWN) : []), [index, query]);
  if (!typed || query === undefined) return { suggestions: [] };
  if (typeof listing !== "object") return { suggestions: [], note: listing ?? "Listing the files…" };

  const suggest = (mention: string, row: ReactNode): Suggestion => {
    const start = `${draft.slice(0, typed.from)}${writeMention(mention)} `;
    const whole = start + draft.slice(typed.to).replace(/^ /, "");
    const onTake = (): void => {
      noteMention(conversationId, mention, { isMeant: true, isLeftOut: false });
      // If React set the text, the caret would jump to its end.
      if (box.current) box.current.value = whole;
      box.current?.setSelectionRange(start.length, start.length);
      onCaret(start.length);
    };
    return { draft: whole, row, onTake };
  };
  const sought = query.toLowerCase();
  const terminals = listing.terminals
    .filter(({ mention, name }) => mention.toLowerCase().startsWith(sought) || name.toLowerCase().startsWith(sought))
    .map(({ mention, name }) =>
      suggest(
        mention,
        <>
          <SquareTerminal />
          <span className="mention-name">{name}</span>
          <span className="option-note">terminal</span>
        </>,
      ),
    );
  const files = query.startsWith(TERMINAL_MENTION) ? [] : paths.map((path) => suggest(path, <PathRow path={path} />));
  const suggestions = [...terminals, ...files];
  if (!listing.isWhole) return { suggestions, note: "Not all files are listed. Any path can be typed in full." };
  return { suggestions, note: suggestions.length === 0 ? "No file, folder or shared terminal matches." : undefined };
}
