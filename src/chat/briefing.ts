import { randomUUID } from "node:crypto";
import type { Reading } from "../agent/step.ts";
import type { Briefing, Item } from "../protocol/conversations.ts";
import { instructions } from "./instructions.ts";
import type { Transcript } from "./transcript.ts";

const systemPrompt = ({ folder, notes }: Briefing): string => instructions(folder) + notes;
const briefingIn = (item: Item): Briefing | undefined => ("briefing" in item ? item.briefing : undefined);
const tellsOfChange = (item: Item): boolean => item.kind === "note" && item.briefing !== undefined;

function changeText(known: Briefing, { folder, notes }: Briefing): string {
  const changes = [
    folder !== known.folder &&
      `The conversation's folder is now ${JSON.stringify(folder)}. What your instructions say of the folder holds for this one.`,
    known.notes && notes !== known.notes && "What you were told of AGENTS.md no longer holds.",
    !known.notes && notes && "There is now an AGENTS.md.",
  ];
  return `[${changes.filter(Boolean).join(" ")}]${notes === known.notes ? "" : notes}`;
}

/** The system prompt says what holds now, so earlier notes of changes are left out. */
export function briefAfresh(transcript: Transcript, briefing: Briefing): Reading {
  return {
    history: () => transcript.items.filter((item) => !tellsOfChange(item)),
    instructionsFor: () => systemPrompt(briefing),
  };
}

/**
 * For a model that must get each request as the last one plus more. The first briefing stays its system prompt,
 * and a change is a note in the history. Once that note has been trimmed away, the system prompt takes it over.
 */
export function briefByAppending(transcript: Transcript, briefing: Briefing): Reading {
  const { items } = transcript;
  const known = items.map(briefingIn).findLast(Boolean);
  const message = items.findLast((item) => item.kind === "user");
  if (!known && message) transcript.put({ ...message, briefing });
  else if (known && systemPrompt(known) !== systemPrompt(briefing))
    transcript.put({ kind: "note", id: randomUUID(), text: changeText(known, briefing), briefing });
  return {
    history: () => items,
    instructionsFor: (sent) => {
      const told = new Set(sent.filter(tellsOfChange).map(({ id }) => id));
      const untold = items.map((item) => (told.has(item.id) ? undefined : briefingIn(item)));
      return systemPrompt(untold.findLast(Boolean) ?? briefing);
    },
  };
}
