import { type ComponentProps, type ReactNode, type RefObject, useEffect, useRef, useState } from "react";
import { create } from "zustand";
import type { Approval } from "../../../protocol/conversations.ts";
import { offerActions } from "../../actions/registry.ts";
import { announceScroll } from "../../actions/scroll-transcript.ts";
import { QUICK_MS } from "../../click-guard.ts";
import { useKeys } from "../../dock/shortcuts/chords.ts";
import { conversationInView, useHost, useTransient } from "../../store.ts";

/** The card that is to have the keyboard, until it has been drawn and has taken it. */
const useWantedCard = create<{ id?: string }>(() => ({}));

/** The one after that which has the keyboard. Those of the conversation in view come first. */
export function nextCard(): Approval | undefined {
  const isElsewhere = ({ conversationId }: Approval): number => Number(conversationId !== conversationInView()?.id);
  const cards = useHost.getState().app?.approvals.toSorted((a, b) => isElsewhere(a) - isElsewhere(b)) ?? [];
  const here = document.activeElement?.closest<HTMLElement>(".approval")?.dataset.id;
  return cards[(cards.findIndex(({ id }) => id === here) + 1) % cards.length];
}

export function goToCard({ id, itemId }: Approval): void {
  useWantedCard.setState({ id });
  // A long transcript draws only the rows near the view.
  if (!document.querySelector(`.approval[data-id="${CSS.escape(id)}"]`)) useTransient.setState({ itemWanted: itemId });
}

/** Whether a pointer could press it: it is not scrolled away, and nothing lies over it. */
function canBeClicked(element: Element): boolean {
  const { x, y, width, height } = element.getBoundingClientRect();
  return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}

function KeysHint(): ReactNode {
  const [approve, deny] = [useKeys("approveCard"), useKeys("denyCard")];
  return (
    <p className="approval-keys hint">
      {approve && (
        <span>
          <kbd>{approve}</kbd> approves
        </span>
      )}
      {deny && (
        <span>
          <kbd>{deny}</kbd> denies
        </span>
      )}
    </p>
  );
}

interface CardKeys {
  /** For the card. */
  attributes: ComponentProps<"section"> & { "data-id": string };
  /** There once a key has led to the card. */
  hint: ReactNode;
}

/**
 * Lets keys answer a card that has the keyboard. They count only once the person has had time to see the card as it is,
 * with its buttons in view. One that comes sooner starts that time again, so no run of keys answers.
 */
export function useCardKeys(
  card: RefObject<HTMLElement | null>,
  { id, isHeld }: Approval,
  answer: (approved: boolean) => unknown,
): CardKeys {
  const steadySince = useRef(0);
  const latestAnswer = useRef(answer);
  const [isVisited, setVisited] = useState(false);
  const isWanted = useWantedCard((wanted) => wanted.id === id);

  useEffect(() => {
    latestAnswer.current = answer;
  });
  // A new card or a freed line has to be seen afresh.
  useEffect(() => {
    steadySince.current = performance.now();
  }, [id, isHeld]);
  useEffect(() => {
    if (!isWanted || !card.current) return;
    if (!isVisited) return setVisited(true);
    useWantedCard.setState({ id: undefined });
    card.current.focus({ preventScroll: true });
    announceScroll();
    // As much of it as fits, from its start.
    card.current.scrollIntoView({ block: "nearest" });
    card.current.firstElementChild?.scrollIntoView({ block: "nearest" });
    steadySince.current = performance.now();
  }, [isWanted, isVisited, card]);
  useEffect(() => {
    const press = (approved: boolean): void => {
      const button = card.current?.querySelector(".approval-foot > :last-child");
      // A page that was busy handles a key long after it was pressed.
      const pressedAt = window.event?.timeStamp ?? performance.now();
      const isSteady = pressedAt - steadySince.current >= QUICK_MS;
      steadySince.current = performance.now();
      if (!button || !isSteady) return;
      if (canBeClicked(button)) latestAnswer.current(approved);
      else button.scrollIntoView({ block: "center" });
    };
    const handlers = { approveCard: () => press(true), denyCard: () => press(false) };
    return offerActions(() => (card.current?.contains(document.activeElement) ? handlers : {}), "focused");
  }, [card]);

  return {
    hint: isVisited && <KeysHint />,
    attributes: {
      "data-id": id,
      tabIndex: -1,
      onFocus: ({ currentTarget, relatedTarget }) => {
        if (!currentTarget.contains(relatedTarget)) steadySince.current = performance.now();
      },
    },
  };
}
