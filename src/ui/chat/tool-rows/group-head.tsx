import { ChevronRight } from "lucide-react";
import { memo, type ReactNode } from "react";
import { shallow } from "zustand/shallow";
import { cut, spellOut } from "../../../common/text.ts";
import { DiffCount } from "../../artifacts/diff-count.tsx";
import { type StepGroup, setGroupOpen } from "./folds.ts";
import { describeGroup } from "./steps.ts";

/** More than the widest line has room for. */
const PREVIEW_CHARS = 150;

/** One line for a run of finished steps: what was done, the commands as far as there is room, and every sign. */
function Head({ members, isOpen }: StepGroup): ReactNode {
  const { words, commands, signs, lines } = describeGroup(members);
  const preview = cut(commands.map((command) => command.slice(0, PREVIEW_CHARS)).join(" · "), PREVIEW_CHARS);
  return (
    <button type="button" className="group-head" aria-expanded={isOpen} onClick={() => setGroupOpen(members, !isOpen)}>
      <ChevronRight />
      <span className="group-line">
        <span>{words}</span>
        <code aria-hidden>{spellOut(preview)}</code>
        {(signs.length > 0 || lines) && (
          <span className="group-signs">
            {signs.map(({ text, tone }) => (
              <span key={text} className="pill" data-tone={tone}>
                {text}
              </span>
            ))}
            {lines && <DiffCount change={lines} />}
          </span>
        )}
      </span>
    </button>
  );
}

/** The groups are made afresh whenever any row changes. */
export const GroupHead = memo(Head, (old, next) => old.isOpen === next.isOpen && shallow(old.members, next.members));
