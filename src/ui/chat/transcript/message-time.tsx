import type { ReactNode } from "react";

const CLOCK = { hour: "numeric", minute: "2-digit" } as const;
const DAY = { month: "short", day: "numeric" } as const;

/** When a message was written. One that an earlier version stored has no time. */
export function MessageTime({ at }: { at: number | undefined }): ReactNode {
  if (at === undefined) return null;
  const [then, now] = [new Date(at), new Date()];
  const shown = then.toLocaleString(undefined, {
    ...CLOCK,
    ...(then.toDateString() !== now.toDateString() && DAY),
    ...(then.getFullYear() !== now.getFullYear() && { year: "numeric" }),
  });
  const whole = then.toLocaleString(undefined, { dateStyle: "full", timeStyle: "medium" });
  // The style sheet draws it, which keeps it out of a selection that is copied.
  return <time className="message-time" dateTime={then.toISOString()} title={whole} data-shown={shown} />;
}
