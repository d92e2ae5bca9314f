import { countNewlines } from "../common/text.ts";

/** Terminal output that may be on its way to one view before the host stops streaming to it. */
export const MAX_UNACKNOWLEDGED_BYTES = 256 * 1024;
/** Scrolling costs a view more than printing: that many bytes of very short lines would take it seconds. */
export const MAX_UNACKNOWLEDGED_LINES = 10_000;
/** A hidden view keeps its selection through this much output. More would slow the one in view. */
const MAX_HIDDEN_CHARS = 64 * 1024;

const PICTURE_INTERVAL_MS = 33;
/** Less output than this between two turns is not a flood. */
const CALM_CHARS = 8 * 1024;
/** The scrollback takes the window a moment to read, so it waits for a real lull. */
const CALM_TURNS = 4;
/** A prompt is a better sign of one than silence. The first of these turns still has the last screen drawn at once. */
const CALM_TURNS_AFTER_PROMPT = 2;
/**
 * A key, such as Ctrl+C, is answered with pictures out of turn. It gets two, since the first pause in the output
 * can come between a program's end and the prompt. More keys bring no more until the view has drawn those.
 */
const ANSWER_PICTURES = 2;

/** A view that has fallen behind gets no output, only pictures. */
interface Lag {
  /** Since the view's last turn. */
  skippedChars: number;
  calmTurnsLeft: number;
  /** Nothing has been printed since the last picture. */
  isPictured: boolean;
  isPicturePlanned: boolean;
  answersLeft: number;
}

/**
 * How far one view is behind its terminal. While it keeps up it gets every byte. When it falls behind it gets
 * pictures of the screen, as fast as it draws them, and one with the scrollback once things are calm.
 */
export interface Flow {
  /** Forwarded, but not yet sent. */
  gatheredChars: number;
  unacknowledgedBytes: number;
  /** The part of those which is a picture. A long scrollback is not a sign of falling behind. */
  pictureBytes: number;
  /** Among the gathered and unacknowledged output. An estimate, since a view acknowledges bytes. */
  pendingLines: number;
  undrawnAnswers: number;
  /** How much has been printed since the view was hidden. Absent while it shows. */
  hiddenChars?: number;
  /** Absent while the view is in step. */
  lag?: Lag;
}

export type FlowEvent =
  | { type: "output"; text: string }
  /** What was gathered has gone to the view. */
  | { type: "sent"; bytes: number }
  | { type: "acknowledged"; bytes: number }
  | { type: "typed" | "shown" | "hidden" }
  /** The shell has drawn its prompt. */
  | { type: "prompted" }
  /** Each of these follows the action that asks for it. */
  | { type: "picture-due" | "paused" | "picture-sent" };

export type FlowAction =
  | { type: "forward"; text: string }
  /** Report "picture-due" after this long. */
  | { type: "plan-picture"; delayMs: number }
  /** Report "paused" once no output has come for a moment. */
  | { type: "await-pause" }
  /** Send one, and report "picture-sent". */
  | { type: "picture"; withScrollback: boolean };

type Step = [next: Flow, action?: FlowAction];

export const NEW_FLOW: Flow = {
  gatheredChars: 0,
  unacknowledgedBytes: 0,
  pictureBytes: 0,
  pendingLines: 0,
  undrawnAnswers: 0,
};

const isHidden = (flow: Flow): boolean => flow.hiddenChars !== undefined;
const backlogOf = (flow: Flow): number => flow.gatheredChars + flow.unacknowledgedBytes;

function isOverwhelmed(flow: Flow): boolean {
  return (
    backlogOf(flow) > MAX_UNACKNOWLEDGED_BYTES + flow.pictureBytes ||
    flow.pendingLines > MAX_UNACKNOWLEDGED_LINES ||
    (flow.hiddenChars ?? 0) > MAX_HIDDEN_CHARS
  );
}

/** A view that is behind has its turn once it shows and has drawn all that it was sent. */
function planPicture(flow: Flow, delayMs = PICTURE_INTERVAL_MS): Step {
  const { lag } = flow;
  if (!lag || lag.isPicturePlanned || backlogOf(flow) > 0 || isHidden(flow)) return [flow];
  return [
    { ...flow, lag: { ...lag, isPicturePlanned: true } },
    { type: "plan-picture", delayMs },
  ];
}

function afterOutput(before: Flow, text: string): Step {
  const { lag, hiddenChars } = before;
  const flow = hiddenChars === undefined ? before : { ...before, hiddenChars: hiddenChars + text.length };
  if (lag) {
    const next = { ...flow, lag: { ...lag, skippedChars: lag.skippedChars + text.length, isPictured: false } };
    return lag.answersLeft > 0 ? [next, { type: "await-pause" }] : [next];
  }
  if (isOverwhelmed(flow)) {
    const newLag = {
      skippedChars: text.length,
      calmTurnsLeft: CALM_TURNS,
      isPictured: false,
      isPicturePlanned: false,
      answersLeft: 0,
    };
    return planPicture({ ...flow, lag: newLag });
  }
  const gatheredChars = flow.gatheredChars + text.length;
  const pendingLines = flow.pendingLines + countNewlines(text);
  return [
    { ...flow, gatheredChars, pendingLines },
    { type: "forward", text },
  ];
}

function afterAcknowledgement(flow: Flow, bytes: number): Flow {
  const unacknowledgedBytes = Math.max(0, flow.unacknowledgedBytes - bytes);
  return {
    ...flow,
    unacknowledgedBytes,
    pictureBytes: Math.max(0, flow.pictureBytes - bytes),
    pendingLines: flow.pendingLines * Math.max(0, 1 - bytes / (backlogOf(flow) || 1)),
    undrawnAnswers: unacknowledgedBytes === 0 ? 0 : flow.undrawnAnswers,
  };
}

function pictureInTurn(flow: Flow, lag: Lag): Step {
  if (isHidden(flow)) return [{ ...flow, lag: { ...lag, isPicturePlanned: false } }];
  const calmTurnsLeft = lag.skippedChars < CALM_CHARS ? lag.calmTurnsLeft - 1 : CALM_TURNS;
  if (calmTurnsLeft === 0)
    return [
      { ...flow, lag: undefined },
      { type: "picture", withScrollback: true },
    ];
  const next = { ...flow, lag: { ...lag, skippedChars: 0, calmTurnsLeft, isPictured: true, isPicturePlanned: false } };
  return lag.isPictured ? planPicture(next) : [next, { type: "picture", withScrollback: false }];
}

function pictureAsAnswer(flow: Flow, lag: Lag): Step {
  if (lag.isPictured || isHidden(flow) || flow.undrawnAnswers >= ANSWER_PICTURES) return [flow];
  const answered = { ...lag, answersLeft: lag.answersLeft - 1, isPictured: true };
  return [
    { ...flow, undrawnAnswers: flow.undrawnAnswers + 1, lag: answered },
    { type: "picture", withScrollback: false },
  ];
}

function afterPrompt(flow: Flow, before: Lag): Step {
  const lag = { ...before, skippedChars: 0, calmTurnsLeft: Math.min(before.calmTurnsLeft, CALM_TURNS_AFTER_PROMPT) };
  return lag.answersLeft > 0 ? pictureAsAnswer({ ...flow, lag }, lag) : [{ ...flow, lag }];
}

export function nextFlow(flow: Flow, event: FlowEvent): Step {
  const { lag } = flow;
  switch (event.type) {
    case "output":
      return afterOutput(flow, event.text);
    case "sent":
      return [{ ...flow, gatheredChars: 0, unacknowledgedBytes: flow.unacknowledgedBytes + event.bytes }];
    case "acknowledged":
      return planPicture(afterAcknowledgement(flow, event.bytes));
    case "typed":
      return [lag ? { ...flow, lag: { ...lag, answersLeft: ANSWER_PICTURES } } : flow];
    case "prompted":
      return lag ? afterPrompt(flow, lag) : [flow];
    case "shown":
      return planPicture({ ...flow, hiddenChars: undefined }, 0);
    case "hidden":
      return [{ ...flow, hiddenChars: 0 }];
    case "picture-due":
      return lag ? pictureInTurn(flow, lag) : [flow];
    case "paused":
      return lag ? pictureAsAnswer(flow, lag) : [flow];
    case "picture-sent":
      // A picture without a byte in it is never acknowledged, so the next is planned here.
      return planPicture({ ...flow, pictureBytes: flow.unacknowledgedBytes });
  }
}
