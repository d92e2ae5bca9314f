import { ArrowUp, Pause, ShieldQuestion, TriangleAlert } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { spellOut } from "../../common/verbatim.ts";
import type { Approval } from "../../protocol/conversations.ts";
import { WriteRequest } from "../artifacts/write-request.tsx";
import { act } from "../connection.ts";
import { goToTerminal } from "../dock/dock-actions.ts";
import { tildePath } from "../paths.ts";
import { useApp, usePassing } from "../store.ts";
import { ApprovalReceiver } from "./approval-receiver.tsx";
import { followApproval } from "./follow-approval.ts";
import { useIsOutOfView } from "./use-is-out-of-view.ts";

const QUESTIONS: Record<Approval["action"], string> = {
  run: "Run this command?",
  send: "Send this to the running program?",
  write: "Write this file?",
};

const HELD = "A line is half typed in that tab. Finish or clear it first.";
const SHOW_TAB = "Go there";

/** The warning, and why the card is held. Room for both is kept from the start, so that the buttons never move. */
function Remarks({ approval: { warning, terminalId, isHeld } }: { approval: Approval }): ReactNode {
  return (
    <div className="approval-remarks">
      <div>
        {warning && (
          <p>
            <TriangleAlert />
            {warning}
          </p>
        )}
        {isHeld && (
          <p role="status">
            <Pause />
            <span>
              {HELD}{" "}
              {terminalId && (
                <button type="button" className="link-button" onClick={() => goToTerminal(terminalId)}>
                  {SHOW_TAB}
                </button>
              )}
            </span>
          </p>
        )}
      </div>
      {terminalId && (
        <div className="approval-room" aria-hidden>
          {warning && <p data-text={warning} />}
          <p data-text={`${HELD} ${SHOW_TAB.replaceAll(" ", "\u00a0")}`} />
        </div>
      )}
    </div>
  );
}

/** It never takes the keyboard: the person may be typing, and Enter must not approve by accident. */
export function ApprovalCard({ approval, askedBy }: { approval: Approval; askedBy?: string }): ReactNode {
  const { id, action, text, keys, terminalName, cwd, change, host, program, isHeld } = approval;
  const home = useApp((app) => app.home);
  const head = useRef<HTMLDivElement>(null);
  // The transcript follows its end, where a long command could pass for its harmless last lines.
  const startsOutOfView = useIsOutOfView(head);
  const answer = (approved: boolean): void => {
    if (approved && isHeld) return;
    void act("answerApproval", { approvalId: id, approved });
    if (approved && action !== "write") followApproval(approval);
    else usePassing.setState({ focusWanted: "message" });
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
        <Remarks approval={approval} />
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
        <button type="button" className="button" onClick={() => answer(false)}>
          Deny
        </button>
        {/* A new element for a new card or a freed line, so that a press begun before that is no click on it. */}
        <button
          key={`${id} ${Boolean(isHeld)}`}
          type="button"
          className="button primary"
          aria-disabled={isHeld}
          onClick={() => answer(true)}
        >
          Approve
        </button>
      </div>
    </section>
  );
}
