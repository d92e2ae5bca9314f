import type { ReactNode } from "react";
import { spellOut } from "../../common/verbatim.ts";
import type { Approval } from "../../protocol/conversations.ts";

/** The machine and the program that a card is about. They wrap, so that no part of either is cut off. */
export function ApprovalReceiver({ host, program }: Pick<Approval, "host" | "program">): ReactNode {
  if (!host && !program) return null;
  return (
    <p className="approval-receiver">
      {program && (
        <span>
          To <code>{spellOut(program)}</code>{" "}
        </span>
      )}
      {host && (
        <span>
          {program ? "on" : "On"} <strong>{host}</strong>
        </span>
      )}
    </p>
  );
}
