import type { Owner } from "../../protocol/terminals.ts";
import type { KeyEffect } from "./keys.ts";

/**
 * Who has the prompt. `touched` means that the person has sent keys which the shell may not have
 * read yet, so the next prompt cannot be taken for empty.
 */
export type PromptState =
  | { phase: "starting"; touched: boolean }
  /** Between a command's end and the line editor. */
  | { phase: "drawing"; touched: boolean }
  /** `certain` is false until a look at the settled screen has confirmed `draft`. */
  | { phase: "prompt"; draft: boolean; certain: boolean }
  /** The person is at a continuation prompt. */
  | { phase: "continuing" }
  /** The load key is on its way. The person's keys are held. */
  | { phase: "asking" }
  /** The agent's command is in the line editor. The person's keys are still held. */
  | { phase: "loading" }
  | { phase: "running"; owner: Owner; touched: boolean }
  /** A shell that sends no marks. */
  | { phase: "plain" }
  | { phase: "exited"; code: number };

export type PromptEvent =
  | { type: "keys"; effect: KeyEffect }
  | { type: "looked"; draft: boolean }
  | { type: "asked" | "granted" | "withdrawn" | "declined" | "drafted" }
  | { type: "started" | "ended" | "ready" | "continuation" | "unsupported" }
  | { type: "exited"; code: number };

export function isFree(state: PromptState): boolean {
  return state.phase === "prompt" && state.certain && !state.draft;
}

export function holdsKeys(state: PromptState): boolean {
  return state.phase === "asking" || state.phase === "loading";
}

function runsAgentCommand(state: PromptState): boolean {
  return state.phase === "loading" || (state.phase === "running" && state.owner === "agent");
}

function isTouched(state: PromptState): boolean {
  return "touched" in state ? state.touched : state.phase !== "loading" && !isFree(state);
}

function afterKeys(state: PromptState, effect: KeyEffect): PromptState {
  if (effect === "report") return state;
  if (state.phase !== "prompt") return "touched" in state ? { ...state, touched: true } : state;
  if (effect !== "text") return { ...state, certain: false };
  // The same state wakes no listener, and so nothing stands between a key and its echo.
  return state.draft && state.certain ? state : { ...state, draft: true, certain: true };
}

export function nextPromptState(state: PromptState, event: PromptEvent): PromptState {
  if (state.phase === "exited") return state;
  switch (event.type) {
    case "keys":
      return afterKeys(state, event.effect);
    case "looked":
      return state.phase === "prompt" ? { phase: "prompt", draft: event.draft, certain: true } : state;
    case "asked":
      return isFree(state) ? { phase: "asking" } : state;
    case "granted":
      return state.phase === "asking" ? { phase: "loading" } : state;
    case "withdrawn":
      // The shell has yet to read the "no". An offer just now would take that back, and leave it waiting at the gate.
      return state.phase === "asking" ? { phase: "prompt", draft: false, certain: false } : state;
    case "declined":
    case "drafted":
      return state.phase === "asking" ? { phase: "prompt", draft: true, certain: true } : state;
    case "started":
      if (state.phase === "running") return state;
      return { phase: "running", owner: state.phase === "loading" ? "agent" : "person", touched: isTouched(state) };
    case "ended":
      return { phase: "drawing", touched: isTouched(state) };
    case "ready":
      // bash answers a failed history expansion with a fresh prompt and no hook, so a draft is looked at again.
      if (state.phase === "prompt" && state.draft) return { ...state, certain: false };
      return state.phase === "drawing" ? { phase: "prompt", draft: false, certain: !state.touched } : state;
    case "continuation":
      return runsAgentCommand(state) ? state : { phase: "continuing" };
    case "unsupported":
      return { phase: "plain" };
    case "exited":
      return { phase: "exited", code: event.code };
  }
}
