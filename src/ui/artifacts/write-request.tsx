import type { ReactNode } from "react";
import { spellOut } from "../../common/verbatim.ts";
import type { FileChange } from "../../protocol/files.ts";
import { pathWithin } from "../paths.ts";
import { DiffView } from "../rich-text.tsx";
import { DiffCount } from "./diff-count.tsx";

/** The body of a card that asks to write a file: all that would change. */
export function WriteRequest({ change, folder }: { change: FileChange; folder: string }): ReactNode {
  return (
    <div className="write-request">
      <header>
        <code>{spellOut(pathWithin(change.path, folder))}</code>
        {change.created && <span className="pill">new file</span>}
        <DiffCount change={change} />
      </header>
      <DiffView change={change} />
    </div>
  );
}
