import { ArrowUp, MessageSquare, Pause, Pencil, ShieldQuestion, TriangleAlert, Undo2 } from "lucide-react";
import { type ReactNode, type RefObject, useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { spellOut } from "../../../common/text.ts";
import { ALWAYS_ALLOW, type Approval } from "../../../protocol/conversations.ts";
import type { FileChange } from "../../../protocol/files.ts";
import { DiffCount } from "../../artifacts/diff-count.tsx";
import { conversationOf, goToTerminal, showTerminal, terminalInView } from "../../dock/dock-actions.ts";
import { useNumbered } from "../../dock/layout.ts";
import { call } from "../../host/connection.ts";
import { isKeyboardInDock, requestFocus } from "../../keyboard.ts";
import { Button } from "../../kit/buttons.tsx";
import { pathWithin, tildePath } from "../../paths.ts";
import { DiffView } from "../../rich-text/lazy.tsx";
import { conversationInView, useApp, useHost, usePersisted } from "../../store.ts";
import { CommandEditor, focusField, ReasonField, useDraft } from "./card-draft.tsx";
import { useCardKeys } from "./card-keys.tsx";

const NEW_TAB_WAIT_MS = 5000;

/** Gives the keyboard to the tab that gets what was approved, since the next thing typed may be its password. */
function followApproval({ terminalId, conversationId, itemId }: Approval): void {
  if (terminalId) goToTerminal(terminalId);
  else {
    usePersisted.setState({ conversationId });
    showTerminal();
  }
  if (terminalId && !conversationOf(terminalId)) return;
  // A background tab is opened only now. The card's row will name it.
  const startedIn = terminalInView()?.id;
  const stop = useHost.subscribe(({ transcript }) => {
    if (conversationInView()?.id !== conversationId) return stop();
    const item = transcript?.items.findLast(({ id }) => id === itemId);
    if (item?.kind !== "tool") return;
    const runsIn = item.progress?.terminalId;
    const isOpen = runsIn !== undefined && conversationOf(runsIn) !== undefined;
    if (isOpen || item.outcome) stop();
    if (isOpen && isKeyboardInDock() && terminalInView()?.id === startedIn) goToTerminal(runsIn);
  });
}

/** Brings up the tab that is opened for what was approved, also if it stops at a start-up question. */
function followNewTab(): () => void {
  const tabsNow = (): string[] => useHost.getState().app?.dock.tabs.map(({ id }) => id) ?? [];
  const known = new Set(tabsNow());
  const stop = useHost.subscribe(() => {
    const opened = tabsNow().find((id) => !known.has(id));
    if (!opened) return;
    stop();
    goToTerminal(opened);
  });
  setTimeout(stop, NEW_TAB_WAIT_MS);
  return stop;
}

/** Whether scrolling has taken all of the element out of sight. */
function useIsOutOfView(element: RefObject<HTMLElement | null>): boolean {
  const [isOut, setIsOut] = useState(false);
  useEffect(() => {
    if (!element.current) return;
    const observer = new IntersectionObserver((entries) => setIsOut(entries.at(-1)?.isIntersecting === false));
    observer.observe(element.current);
    return () => observer.disconnect();
  }, [element]);
  return isOut;
}

/** The machine and the program that a card is about. They wrap, so that no part of either is cut off. */
function Receiver({ host, program }: Pick<Approval, "host" | "program">): ReactNode {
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

/** The body of a card that asks to write a file: all that would change. */
function WriteRequest({ change, folder }: { change: FileChange; folder: string }): ReactNode {
  return (
    <div className="write-request">
      <header className="row">
        <code>{spellOut(pathWithin(change.path, folder))}</code>
        {change.created && <span className="pill">new file</span>}
        {change.deleted && <span className="pill">deleted</span>}
        <DiffCount change={change} />
      </header>
      <DiffView change={change} />
    </div>
  );
}

const QUESTIONS: Record<Approval["action"], string> = {
  run: "Run this command?",
  send: "Send this to the running program?",
  write: "Write this file?",
  own: "Let the agent do this?",
  grant: "Allow this?",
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

/** What "Always allow" would add. */
function OfferedRules({ rules }: { rules: string[] }): ReactNode {
  return (
    <p className="approval-rules hint">
      “Always allow” stops asking for commands that begin with
      {rules.map((rule) => (
        <code key={rule}>{spellOut(rule)}</code>
      ))}
    </p>
  );
}

/** It never takes the keyboard: the person may be typing, and Enter must not approve by accident. */
export function ApprovalCard({ approval, askedBy }: { approval: Approval; askedBy?: string }): ReactNode {
  const { id, action, text, keys, terminalName, cwd, change, changes = [], host, program, isHeld } = approval;
  const { question = QUESTIONS[action], purpose, reason, isEditable, rules, opensTab } = approval;
  const [draft, setDraft] = useDraft(id);
  const edited = draft.text === text ? undefined : draft.text;
  const choices = approval.choices?.filter((choice) => edited === undefined || choice.id !== ALWAYS_ALLOW);
  const card = useRef<HTMLElement>(null);
  const home = useApp((app) => app.home);
  const tabName = useNumbered(terminalName, approval.terminalId);
  const head = useRef<HTMLDivElement>(null);
  // The transcript follows its end, where a long command could pass for its harmless last lines.
  const startsOutOfView = useIsOutOfView(head);
  const answer = async (approved: boolean, choice?: string): Promise<void> => {
    if (approved && isHeld) return;
    const details = approved ? { choice, text: edited } : { reason: draft.reason };
    const replying = call("answerApproval", { approvalId: id, approved, ...details });
    // The host may turn an edit or a new rule down, and the keyboard then stays on the card.
    const mayFail = approved && (edited !== undefined || choice === ALWAYS_ALLOW);
    const stopFollowing = approved && opensTab ? followNewTab() : undefined;
    const moveOn = (): void => {
      if (!approved || (action !== "run" && action !== "send")) requestFocus("message");
      else if (!opensTab) followApproval(approval);
    };
    if (!mayFail) moveOn();
    const reply = await replying;
    if (reply.ok) return mayFail ? moveOn() : undefined;
    stopFollowing?.();
    setDraft({ problem: reply.message });
  };
  const byKeys = useCardKeys(card, approval, answer);
  const open = (field: "textarea" | "input"): void => {
    flushSync(() => setDraft(field === "textarea" ? { text } : { reason: "" }));
    focusField(card.current, field);
  };
  const close = (field: "text" | "reason"): void => {
    flushSync(() => setDraft({ [field]: undefined }));
    card.current?.querySelector<HTMLElement>(`[data-opens=${field}]`)?.focus();
  };
  return (
    <section className="approval" aria-label="Approval needed" ref={card} {...byKeys.attributes}>
      <div className="approval-head" ref={head}>
        <ShieldQuestion />
        <strong>{question}</strong>
        <span className="approval-where hint">
          {tabName} · {host ? cwd : tildePath(cwd, home)}
        </span>
      </div>
      {askedBy && <p className="approval-asker hint">Asked by “{askedBy}”</p>}
      <Receiver host={host} program={program} />
      {draft.text !== undefined && (
        <CommandEditor value={draft.text} onChange={(text) => setDraft({ text })} onCancel={() => close("text")} />
      )}
      {draft.text === undefined && !change && (text !== "" || changes.length === 0) && (
        <pre>
          {spellOut(action === "send" ? text.replace(/\r?\n/g, "⏎\n") : text)}
          {keys.map((key, index) => (
            <kbd key={index}>{key}</kbd>
          ))}
        </pre>
      )}
      {(change ? [change] : changes).map((one) => (
        <WriteRequest key={one.path} change={one} folder={cwd} />
      ))}
      {purpose && <p className="approval-receiver">The agent says: “{spellOut(purpose)}”</p>}
      {rules && edited === undefined && <OfferedRules rules={rules} />}
      {draft.reason !== undefined && (
        <ReasonField
          value={draft.reason}
          onChange={(reason) => setDraft({ reason })}
          onCancel={() => close("reason")}
          onDeny={() => answer(false)}
        />
      )}
      {draft.problem && (
        <p className="problem" role="alert">
          {draft.problem}
        </p>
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
        <Button onClick={() => answer(false)}>Deny</Button>
        {choices?.slice(1).map((choice) => (
          <Button key={`${id} ${choice.id}`} aria-disabled={isHeld} onClick={() => answer(true, choice.id)}>
            {choice.label}
          </Button>
        ))}
        {/* A new element for a new card or a freed line, so that a press begun before that is no click on it. */}
        <Button key={`${id} ${Boolean(isHeld)}`} tone="primary" aria-disabled={isHeld} onClick={() => answer(true)}>
          {choices?.[0]?.label ?? "Approve"}
        </Button>
      </div>
      {byKeys.hint}
      <div className="approval-reason">
        <p className="hint">{reason}</p>
        {isEditable && (
          <button
            type="button"
            className="quiet-button"
            data-opens="text"
            onClick={() => (draft.text === undefined ? open("textarea") : close("text"))}
          >
            {draft.text === undefined ? <Pencil /> : <Undo2 />}
            {draft.text === undefined ? "Edit command" : "Discard edit"}
          </button>
        )}
        <button
          type="button"
          className="quiet-button"
          data-opens="reason"
          aria-expanded={draft.reason !== undefined}
          onClick={() => (draft.reason === undefined ? open("input") : close("reason"))}
        >
          <MessageSquare />
          Say why not
        </button>
      </div>
    </section>
  );
}

/** The cards whose rows are out of view: another conversation's, or all of them while the dock hides the transcript. */
export function OtherCards({ shownId }: { shownId: string | undefined }): ReactNode {
  const approvals = useApp((app) => app.approvals).filter(({ conversationId }) => conversationId !== shownId);
  const conversations = useApp((app) => app.conversations);
  if (approvals.length === 0) return null;
  return (
    <div className="other-cards">
      {approvals.map((approval) => (
        <ApprovalCard
          key={approval.id}
          approval={approval}
          askedBy={conversations.find(({ id }) => id === approval.conversationId)?.title}
        />
      ))}
    </div>
  );
}
