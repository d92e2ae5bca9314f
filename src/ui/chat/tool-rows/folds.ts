import { createContext, type RefObject, useContext, useEffect, useMemo, useRef, useState } from "react";
import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import type { Item } from "../../../protocol/conversations.ts";
import { useActions } from "../../actions/registry.ts";
import { act } from "../../host/connection.ts";
import { useSetting, useTransient } from "../../store.ts";
import { groupSteps, isStep } from "./steps.ts";

/** What the person has opened or closed, by row. It is kept outside the rows, which go when they scroll out of view. */
interface Choices {
  /** "apart" was opened outside a group, and no group may swallow it. */
  rows: Record<string, "open" | "apart" | "closed">;
  /** For each member, since a group can grow at both ends. */
  groups: Record<string, boolean>;
}

const NO_CHOICES: Choices = { rows: {}, groups: {} };
const useChoices = create<Choices>()(
  persist(() => NO_CHOICES, { name: "folds", storage: createJSONStorage(() => sessionStorage) }),
);

/** The rows that keep their shape while the person attends to the transcript. */
const useHeld = create<{ rows: ReadonlySet<string> }>(() => ({ rows: new Set() }));

export const InGroup = createContext(false);

/** Whether a row is unfolded. The person's choice comes before `isOpenUnasked`. */
export function useFold(itemId: string, isOpenUnasked: boolean): [boolean, (open: boolean) => void] {
  const choice = useChoices(({ rows }) => rows[itemId]);
  const opened = useContext(InGroup) ? "open" : "apart";
  const choose = (open: boolean): void =>
    void useChoices.setState(({ rows }) => ({ rows: { ...rows, [itemId]: open ? opened : "closed" } }));
  return [choice ? choice !== "closed" : isOpenUnasked, choose];
}

/** The same for a step. Only a command opens by itself, and it folds once it no longer `needsEyes`. */
export function useStepFold(
  itemId: string,
  { isCommand, needsEyes }: { isCommand: boolean; needsEyes: boolean },
): [boolean, (open: boolean) => void] {
  const unfoldsAll = useSetting("appearance.unfoldSteps");
  const isHeld = useHeld(({ rows }) => rows.has(itemId));
  const [wasShown, setWasShown] = useState(needsEyes);
  const isShown = needsEyes || (wasShown && isHeld);
  if (isShown !== wasShown) setWasShown(isShown);
  return useFold(itemId, isCommand && (isShown || unfoldsAll));
}

export function setGroupOpen(members: readonly Item[], open: boolean): void {
  const chosen = Object.fromEntries(members.map(({ id }) => [id, open]));
  useChoices.setState(({ groups }) => ({ groups: { ...groups, ...chosen } }));
}

/** Offers the action that unfolds or folds every step, also those that the person has opened or closed. */
export function useUnfoldAction(): void {
  const unfoldsAll = useSetting("appearance.unfoldSteps");
  const unfoldSteps = async (): Promise<void> => {
    if (!(await act("changeSetting", { key: "appearance.unfoldSteps", value: !unfoldsAll })).ok) return;
    useChoices.setState(NO_CHOICES);
    useHeld.setState({ rows: new Set() });
  };
  useActions({ unfoldSteps });
}

export interface StepGroup {
  members: Item[];
  isOpen: boolean;
}

export interface FoldedRows {
  /** A closed group is there only as its first row. */
  rows: Item[];
  /** By the id of each of those rows that is in one. */
  groups: ReadonlyMap<string, StepGroup>;
}

export function useFoldedRows(all: Item[]): FoldedRows {
  const unfoldsAll = useSetting("appearance.unfoldSteps");
  const choices = useChoices();
  const held = useHeld(({ rows }) => rows);
  const wanted = useTransient(({ itemWanted }) => itemWanted && all.find(({ id }) => id === itemWanted));
  const folded = useMemo(() => {
    const rows: Item[] = [];
    const groups = new Map<string, StepGroup>();
    for (const members of groupSteps(all, (id) => unfoldsAll || held.has(id) || choices.rows[id] === "apart")) {
      const group = { members, isOpen: members.some((row) => row === wanted || choices.groups[row.id]) };
      for (const row of group.isOpen ? members : members.slice(0, 1)) {
        rows.push(row);
        if (members.length > 1) groups.set(row.id, group);
      }
    }
    return { rows, groups };
  }, [all, unfoldsAll, choices, held, wanted]);
  // The row is wanted only until it has been scrolled to.
  useEffect(() => {
    if (wanted && folded.groups.has(wanted.id) && !choices.groups[wanted.id]) setGroupOpen([wanted], true);
  }, [wanted, folded, choices]);
  return folded;
}

/**
 * Keeps rows from folding or joining a group while the person points at the transcript, has the keyboard or a selection
 * in it, or has scrolled up. That is for the rows which were there when they last moved, so a resting pointer holds no more.
 */
export function useSteadyRows(scroller: RefObject<HTMLElement | null>, folded: FoldedRows, following: boolean): void {
  const latest = useRef(folded);
  useEffect(() => {
    latest.current = folded;
  });
  useEffect(() => {
    const element = scroller.current;
    if (!element) return;
    let heldFrom: FoldedRows | undefined;
    const hold = (): void => {
      if (heldFrom === latest.current) return;
      heldFrom = latest.current;
      const before = useHeld.getState().rows;
      const { rows, groups } = heldFrom;
      const added = rows.flatMap((row) => (isStep(row) && !groups.has(row.id) && !before.has(row.id) ? row.id : []));
      if (added.length > 0) useHeld.setState({ rows: new Set([...before, ...added]) });
    };
    const release = (): void => {
      const selection = getSelection();
      const hasSelection = selection?.isCollapsed === false && element.contains(selection.anchorNode);
      if (!following || hasSelection || element.matches(":hover, :has(:focus-visible)")) return;
      heldFrom = undefined;
      if (useHeld.getState().rows.size > 0) useHeld.setState({ rows: new Set() });
    };
    const listening = new AbortController();
    const options = { passive: true, signal: listening.signal };
    for (const name of ["pointermove", "focusin", ...(following ? [] : ["scroll"])])
      element.addEventListener(name, hold, options);
    element.addEventListener("pointerleave", release, options);
    for (const name of ["focusin", "selectionchange"]) document.addEventListener(name, release, options);
    if (following) release();
    else hold();
    return () => listening.abort();
  }, [scroller, following]);
}
