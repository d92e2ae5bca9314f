import { type ReactNode, useState } from "react";
import { spellOut } from "../../common/text.ts";

const PAGE_ROWS = 200;

/** A command can change tens of thousands of files, which are drawn a page at a time. */
export function LongList<T>({ label, all, draw }: { label: string; all: T[]; draw(one: T): ReactNode }): ReactNode {
  const [count, setCount] = useState(PAGE_ROWS);
  return (
    <ul className="file-list" aria-label={label}>
      {all.slice(0, count).map(draw)}
      {all.length > count && (
        <li>
          <button type="button" className="link-button" onClick={() => setCount(count * 4)}>
            Show more ({(all.length - count).toLocaleString("en")} left)
          </button>
        </li>
      )}
    </ul>
  );
}

export function FileName({ path }: { path: string }): ReactNode {
  const shown = spellOut(path).replaceAll("\n", "‹U+000A›");
  return (
    <span className="file-name truncated" title={shown}>
      <bdi>{shown}</bdi>
    </span>
  );
}
