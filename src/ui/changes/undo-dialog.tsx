import { LoaderCircle } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { UndoStep } from "../../protocol/changes.ts";
import { call } from "../host/connection.ts";
import { useLatestReply } from "../host/queries.ts";
import { Button } from "../kit/buttons.tsx";
import { Modal } from "../kit/modal.tsx";
import { useApp } from "../store.ts";
import { ChangeNotes } from "./change-rows.tsx";
import { FileName, LongList } from "./long-list.tsx";
import { type UndoOffer, useUndoOffer, withdrawUndoOffer } from "./undo-offer.ts";

const EFFECTS: Record<UndoStep["effect"], string> = {
  restore: "put back",
  recreate: "bring back",
  delete: "delete",
  merge: "put back, keeping later changes",
  overwrite: "overwrite later changes",
};

const isSafe = ({ effect, isDoubtful }: UndoStep): boolean => !isDoubtful && effect !== "overwrite";

/** What needs a decision comes first, where a long list cannot hide it. */
const GROUPS = [
  {
    title: "Changed again since",
    hint: "The later change cannot be kept apart. Tick a file to replace it all the same. That can be taken back too.",
    has: ({ effect, isDoubtful }: UndoStep) => effect === "overwrite" && !isDoubtful,
  },
  {
    title: "Changed between the agent's calls",
    hint: "By you, or by something that the agent left running. These are left alone unless you tick them.",
    has: ({ isDoubtful }: UndoStep) => isDoubtful,
  },
  {
    title: "Changed with no report",
    hint: "The agent writes files by itself, so these are taken for its work. Untick any that you changed.",
    has: (step: UndoStep) => isSafe(step) && step.isUnreported,
  },
  {
    title: "To restore",
    hint: "Untick a file to leave it as it is, such as one that you saved while the agent's command ran.",
    has: (step: UndoStep) => isSafe(step) && !step.isUnreported,
  },
];

/** By step, what the person has ticked or unticked. */
type Ticks = Record<string, boolean>;

interface GroupProps {
  title: string;
  hint: string;
  steps: UndoStep[];
  isTicked(step: UndoStep): boolean;
  onTick(ticks: Ticks): void;
}

function Group({ title, hint, steps, isTicked, onTick }: GroupProps): ReactNode {
  if (steps.length === 0) return null;
  const areAllTicked = steps.every(isTicked);
  const tickAll = (): void => onTick(Object.fromEntries(steps.map(({ id }) => [id, !areAllTicked])));
  return (
    <section className="undo-group">
      <header className="row">
        <h3>
          {title} <span className="hint">{steps.length.toLocaleString("en")}</span>
        </h3>
        {steps.length > 1 && (
          <button type="button" className="link-button" onClick={tickAll}>
            {areAllTicked ? "Untick all" : "Tick all"}
          </button>
        )}
      </header>
      <p className="hint">{hint}</p>
      <LongList
        label={title}
        all={steps}
        draw={(step) => (
          <li key={step.id}>
            <label>
              <input type="checkbox" checked={isTicked(step)} onChange={() => onTick({ [step.id]: !isTicked(step) })} />
              <FileName path={step.path} />
              <small data-effect={step.effect}>{EFFECTS[step.effect]}</small>
            </label>
          </li>
        )}
      />
    </section>
  );
}

function Preview({ conversationId, offer }: { conversationId: string; offer: UndoOffer }): ReactNode {
  const request = { conversationId, scope: offer.scope, key: offer.key };
  const isWorking = useApp((app) => app.conversations.some(({ id, working }) => id === conversationId && working));
  const [failure, setFailure] = useState({ message: "", count: 0 });
  const reply = useLatestReply("previewUndo", request, failure.count * 2 + Number(isWorking))?.reply;
  const [ticks, setTicks] = useState<Ticks>({});
  const [isRestoring, setIsRestoring] = useState(false);
  const { steps = [], notes } = reply?.ok ? reply.value : {};
  // A file that was unticked stays so when it changes again, and with it the id of its step.
  const [spared, setSpared] = useState<ReadonlySet<string>>(new Set());
  const isTicked = (step: UndoStep): boolean => ticks[step.id] ?? (isSafe(step) && !spared.has(step.path));
  const tick = (more: Ticks): void => {
    setTicks({ ...ticks, ...more });
    setSpared(new Set([...spared, ...steps.filter(({ id }) => more[id] === false).map(({ path }) => path)]));
  };
  const stepIds = steps.filter(isTicked).map(({ id }) => id);
  const finish = (goesOn: boolean): void => {
    withdrawUndoOffer();
    if (goesOn) offer.goOn?.();
  };
  const restore = async (): Promise<void> => {
    setIsRestoring(true);
    const outcome = await call("undoChanges", { ...request, stepIds });
    setIsRestoring(false);
    if (outcome.ok) finish(outcome.value.isWhole);
    else setFailure({ message: outcome.message, count: failure.count + 1 });
  };
  const problem =
    (isWorking && "The agent is working. Stop it, or wait for it to finish.") ||
    (reply?.ok === false ? reply.message : failure.message);
  return (
    <Modal title={offer.title} className="undo-dialog" onClose={withdrawUndoOffer}>
      <div className="undo-steps">
        {!reply && (
          <p className="modal-text row">
            <LoaderCircle className="spinner" />
            Looking at the files…
          </p>
        )}
        {reply?.ok && steps.length === 0 && <p className="modal-text">There is nothing left to restore.</p>}
        <ChangeNotes notes={notes} />
        {GROUPS.map(({ has, ...group }) => (
          <Group key={group.title} {...group} steps={steps.filter(has)} isTicked={isTicked} onTick={tick} />
        ))}
      </div>
      <div className="modal-actions row">
        {problem && (
          <p className="problem" role="alert">
            {problem}
          </p>
        )}
        <Button onClick={withdrawUndoOffer}>Cancel</Button>
        {offer.goOn && (
          <Button disabled={isRestoring} onClick={() => finish(true)}>
            Keep files
          </Button>
        )}
        <Button tone="primary" disabled={stepIds.length === 0 || isRestoring || isWorking} onClick={restore}>
          Restore files
        </Button>
      </div>
    </Modal>
  );
}

/** Shows what an undo will do, and lets the person choose among that. */
export function UndoDialog({ conversationId }: { conversationId: string }): ReactNode {
  const offer = useUndoOffer((state) => state.offer);
  return offer?.conversationId === conversationId ? <Preview conversationId={conversationId} offer={offer} /> : null;
}
