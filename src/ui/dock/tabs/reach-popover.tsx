import { X } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { spellOut } from "../../../common/text.ts";
import type { LingeringGrant, OpenedPath } from "../../../protocol/reach.ts";
import type { AgentShellInfo } from "../../../protocol/terminals.ts";
import { act } from "../../host/connection.ts";
import { useLatestReply } from "../../host/queries.ts";
import { Button, IconButton } from "../../kit/buttons.tsx";
import { tildePath } from "../../paths.ts";
import { openSettings, useApp } from "../../store.ts";
import { TabPopover } from "./tab-popovers.tsx";

/** A job's end is not announced. */
const REFRESH_MS = 1000;
const SCOPES = { conversation: "this conversation", project: "always in this project" };
const ACCESS = { read: "Read", write: "Read and write" };

function Row({ name, note, children }: { name: ReactNode; note: ReactNode; children?: ReactNode }): ReactNode {
  return (
    <li>
      <span className="reach-name">{name}</span>
      <span className="hint">{note}</span>
      {children}
    </li>
  );
}

function Path({ path }: Pick<OpenedPath, "path">): ReactNode {
  const home = useApp((app) => app.home);
  return <code>{spellOut(tildePath(path, home))}</code>;
}

function Lingering({ grant: { path, access, jobs } }: { grant: LingeringGrant }): ReactNode {
  const note =
    jobs.length === 0 ? (
      "Revoked. The agent's next command gets a shell without it."
    ) : (
      <span className="reach-lingering">
        Revoked, but {jobs.length > 1 ? "these" : "this"} can still {access} it until stopped:
        {jobs.map((job, index) => (
          <code key={index}>{spellOut(job)}</code>
        ))}
      </span>
    );
  return <Row name={<Path path={path} />} note={note} />;
}

/** What a conversation's agent can reach, under the sandbox's label. */
export function ReachPopover({ shell, onClose }: { shell: AgentShellInfo; onClose(): void }): ReactNode {
  const { conversationId, confinement } = shell;
  const [revision, setRevision] = useState(0);
  const list = useRef<HTMLUListElement>(null);
  useEffect(() => {
    const timer = setInterval(() => setRevision((count) => count + 1), REFRESH_MS);
    return () => clearInterval(timer);
  }, []);
  const reply = useLatestReply("listReach", { conversationId }, revision)?.reply;
  const reach = reply?.ok ? reply.value : undefined;
  const problem = reply?.ok === false ? reply.message : reach?.problem;
  const revoke = async (grantId: string): Promise<void> => {
    // The button is about to go, and would take the keyboard with it.
    list.current?.focus();
    await act("revokeGrant", { grantId });
    setRevision((count) => count + 1);
  };
  const changeSettings = (): void => {
    onClose();
    openSettings("Code Execution");
  };
  return (
    <TabPopover terminalId={null} title="What this conversation can reach" className="reach" onClose={onClose}>
      <ul ref={list} tabIndex={-1} aria-live="polite">
        {reach?.lingering.map((grant) => (
          <Lingering key={grant.access + grant.path} grant={grant} />
        ))}
        {reach?.granted.map(({ id, path, access, scope }) => (
          <Row key={id} name={<Path path={path} />} note={`${ACCESS[access]} · ${SCOPES[scope]}`}>
            <Button aria-description={path} onClick={() => revoke(id)}>
              Revoke
            </Button>
          </Row>
        ))}
        {reach?.fromSettings.map(({ path, access }) => (
          <Row key={access + path} name={<Path path={path} />} note={`${ACCESS[access]} · from Settings`}>
            <Button onClick={changeSettings}>Change</Button>
          </Row>
        ))}
        {confinement.sandboxed ? (
          <>
            {confinement.project && (
              <Row name={<Path path={confinement.project} />} note="Read and write · the project" />
            )}
            {confinement.hasLayer && (
              <Row name="Hidden folders in your home" note="Read · writes stay private to this project" />
            )}
            <Row name="The rest of this machine" note="Read · not credentials, history or Tandem's data" />
            <Row name="The network" note={confinement.network ? "Open" : "Closed by Network Isolation"} />
          </>
        ) : (
          <Row name="Everything that you can" note={`This shell is not sandboxed. ${confinement.reason}`} />
        )}
      </ul>
      {problem && (
        <p className="problem" role="alert">
          {problem}
        </p>
      )}
      {confinement.sandboxed && confinement.caveat && <p className="hint">{confinement.caveat}</p>}
    </TabPopover>
  );
}

/** Why the person's own command may have failed there. It lies over the terminal, so that no line moves. */
export function BlockedNote({ text }: { text: string }): ReactNode {
  const [isDismissed, setIsDismissed] = useState(false);
  if (isDismissed) return null;
  return (
    <div className="blocked-note" role="status">
      {text}
      <IconButton
        icon={X}
        label="Dismiss"
        onMouseDown={(event) => event.preventDefault()}
        onClick={() => setIsDismissed(true)}
      />
    </div>
  );
}
