import type { ReactNode } from "react";
import type { ToolItem } from "../../protocol/conversations.ts";
import { CopyButton } from "../kit/copy-button.tsx";
import { maskNote, type ToolSummary } from "./tool-summary.ts";

export function Pills({ masked, status }: { masked: number | undefined } & Pick<ToolSummary, "status">): ReactNode {
  return (
    <>
      {masked && <span className="pill">{maskNote(masked)}</span>}
      {status && (
        <span className="pill" data-tone={status.tone}>
          {status.text}
        </span>
      )}
    </>
  );
}

/** The end of a tool row's head: what was masked, how the call ended, and the text that the agent got. */
export function ToolEnding({ outcome, status }: Pick<ToolItem, "outcome"> & Pick<ToolSummary, "status">): ReactNode {
  if (!outcome) return null;
  const masked = "masked" in outcome.result ? outcome.result.masked : undefined;
  return (
    <>
      <Pills masked={masked} status={status} />
      <CopyButton label="Copy what the agent got" text={() => outcome.text} />
    </>
  );
}
