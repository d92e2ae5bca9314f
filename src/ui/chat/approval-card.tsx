import { ArrowUp, ShieldQuestion, TriangleAlert } from "lucide-react";
import { type MouseEvent, type ReactNode, useRef } from "react";
import type { Approval } from "../../protocol/conversations.ts";
import { spellOut } from "../../protocol/verbatim.ts";
import { WriteRequest } from "../artifacts/write-request.tsx";
import { act } from "../connection.ts";
import { tildePath } from "../paths.ts";
import { useApp, usePassing } from "../store.ts";
import { ApprovalReceiver } from "./approval-receiver.tsx";
import { useIsOutOfView } from "./use-is-out-of-view.ts";

const QUESTIONS: Record<Approval["action"], string> = {
  run: "Run this command?",
  send: "Send this to the running program?",
  write: "Write this file?",
};

/** It never takes the keyboard: the person may be typing, and Enter must not approve by accident. */
export function ApprovalCard({ approval, askedBy }: { approval: Approval; askedBy?: string }): ReactNode {
  const { id, action, text, keys, terminalName, cwd, warning, change, host, program } = approval;
  const home = useApp((app) => app.home);
  const head = useRef<HTMLDivElement>(null);
  // The transcript follows its end, where a long command could pass for its harmless last lines.
  const startsOutOfView = useIsOutOfView(head);
  const answer = ({ detail: clicks }: MouseEvent, approved: boolean): void => {
    // The second half of a double click would land on whichever card came next.
    if (clicks > 1) return;
    void act("answerApproval", { approvalId: id, approved });
    usePassing.setState({ focusWanted: "message" });
  };
  return (
    <section className="approval" aria-label="Approval needed">
      <div className="approval-head" ref={head}>
        <ShieldQuestion />
        <strong>{QUESTIONS[action]}</strong>
        <span className="approval-where">
          {terminalName} · {host ? cwd : tildePath(cwd, home)}
        </span>
      </div>
      {askedBy && <p className="approval-asker">Asked by “{askedBy}”</p>}
      <ApprovalReceiver host={host} program={program} />
      {change ? (
        <WriteRequest change={change} folder={cwd} />
      ) : (
        <pre>
          {spellOut(action === "send" ? text.replace(/\r?\n/g, "⏎\n") : text)}
          {keys.map((key, index) => (
            <kbd key={index}>{key}</kbd>
          ))}
        </pre>
      )}
      <div className="approval-foot">
        {warning && (
          <span className="approval-warning">
            <TriangleAlert />
            {warning}
          </span>
        )}
        {startsOutOfView && (
          <button
            type="button"
            className="quiet-button approval-start"
            onClick={() => head.current?.scrollIntoView({ block: "nearest" })}
          >
            <ArrowUp />
            Starts further up
          </button>
        )}
        <button type="button" className="button" onClick={(event) => answer(event, false)}>
          Deny
        </button>
        <button type="button" className="button primary" onClick={(event) => answer(event, true)}>
          Approve
        </button>
      </div>
    </section>
  );
}
