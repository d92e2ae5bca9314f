import { ChevronRight, Circle, CircleCheck, CircleDot, FilePen, LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { spellOut } from "../../../common/text.ts";
import type { ActionItem, PlanItem } from "../../../protocol/conversations.ts";
import { DiffCount } from "../../artifacts/diff-count.tsx";
import { openDiff } from "../../artifacts/open-artifact.ts";
import { FoldedChanges, RowChanges } from "../../changes/change-rows.tsx";
import { Tip } from "../../kit/tip.tsx";
import { pathWithin } from "../../paths.ts";
import { useApp } from "../../store.ts";
import { ApprovalCard } from "../approvals/approval-card.tsx";
import { RulingMark, RulingNote } from "../approvals/ruling.tsx";
import { useStepFold } from "./folds.ts";
import { Output } from "./output.tsx";
import { isOutward, stateOf } from "./steps.ts";

const TONES = { failed: "bad", refused: "bad", denied: "plain", interrupted: "plain" };

/** Whose doing it is, and how it ended. */
function Marks({ item }: { item: ActionItem }): ReactNode {
  const { agent, status, ruling } = item;
  const didNotHappen = status === "refused" || status === "denied";
  return (
    <>
      <RulingMark ruling={ruling} />
      {status === "running" && <LoaderCircle className="spinner" aria-label="In progress" />}
      {status !== "running" && status !== "done" && (
        <span className="pill" data-tone={TONES[status]}>
          {status}
        </span>
      )}
      {isOutward(item) && !didNotHappen && (
        <Tip text={`${agent} does this by itself. It is not in the shared shell, and not in Tandem's sandbox.`}>
          <span className="pill" data-tone="waiting">
            outside Tandem
          </span>
        </Tip>
      )}
    </>
  );
}

/** Something that an agent does by itself. An edit has a line for each file, and a click there shows the diff. */
export function ActionRow({ item, folder }: { item: ActionItem; folder: string }): ReactNode {
  const { id, agent, category, title, input, output, changes, refusal } = item;
  const isCommand = category === "execute";
  const hasFailed = item.status === "failed";
  const [open, setOpen] = useStepFold(id, { isCommand: isCommand || hasFailed, needsEyes: stateOf(item) !== "done" });
  const approval = useApp((app) => app.approvals.find(({ itemId }) => itemId === id));
  if (approval) return <ApprovalCard approval={approval} />;
  const heading = isCommand ? input || title : title;
  return (
    <div className="tool step own-action">
      {changes.map((change, index) => (
        <div key={change.path} className="tool-head">
          <button type="button" className="tool-toggle" onClick={() => openDiff(`${id} ${index}`, change)}>
            <FilePen />
            <span className="tool-title">{change.deleted ? "Delete" : change.created ? "Write" : "Edit"}</span>
            <code>{spellOut(pathWithin(change.path, folder))}</code>
          </button>
          <DiffCount change={change} />
          <Marks item={item} />
        </div>
      ))}
      {changes.length === 0 && (
        <div className="tool-head">
          <button type="button" className="tool-toggle" aria-expanded={open} onClick={() => setOpen(!open)}>
            <ChevronRight />
            <span className="tool-title">{agent}</span>
            <code>{spellOut(heading)}</code>
          </button>
          {!open && <FoldedChanges item={item} />}
          <Marks item={item} />
        </div>
      )}
      {open && changes.length === 0 && input && (input !== heading || input.length > 60 || input.includes("\n")) && (
        <pre className="tool-command">{spellOut(input)}</pre>
      )}
      {open && output && <Output text={output} colours={item.colours} hasFailed={hasFailed} />}
      <RulingNote ruling={item.ruling} />
      {refusal && <p className="tool-note hint">Tandem refused this: {refusal}</p>}
      <RowChanges item={item} isFolded={!open && changes.length === 0} />
    </div>
  );
}

const STEPS = {
  pending: { Icon: Circle, label: "To do" },
  in_progress: { Icon: CircleDot, label: "In progress" },
  completed: { Icon: CircleCheck, label: "Done" },
};

export function PlanRow({ item: { entries } }: { item: PlanItem }): ReactNode {
  return (
    <ol className="tool plan" aria-label="Plan">
      {entries.map(({ text, status }, index) => {
        const { Icon, label } = STEPS[status];
        return (
          <li key={index} data-status={status}>
            <Icon role="img" aria-label={label} />
            {text}
          </li>
        );
      })}
    </ol>
  );
}
