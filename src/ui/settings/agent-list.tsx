import { type ReactNode, useState } from "react";
import type { FoundAgent } from "../../protocol/agents.ts";
import { REACH } from "../chat/composer/agent-controls.tsx";
import { act } from "../host/connection.ts";
import { useLatestReply } from "../host/queries.ts";
import { Button } from "../kit/buttons.tsx";
import { CopyButton } from "../kit/clipboard.tsx";
import { useApp } from "../store.ts";

function MissingAgent({ agent: { title, install } }: { agent: FoundAgent }): ReactNode {
  return (
    <li className="row">
      <span>{title}</span>
      {install ? <code>{install}</code> : <span className="hint">Its command in settings.json was not found.</span>}
      {install && <CopyButton label={`Copy the command that installs ${title}`} text={() => install} />}
    </li>
  );
}

/** The agents that are installed, each to be used with a click, and how to install the others. */
export function AgentList({ conversationId, onPicked }: { conversationId: string; onPicked(): void }): ReactNode {
  const [looks, setLooks] = useState(0);
  const lookAgain = (): void => setLooks((count) => count + 1);
  const names = useApp((app) => app.agents.map(({ name }) => name).join());
  // The answer also changes when the settings name other agents.
  const question = { conversationId, names };
  const reply = useLatestReply("findAgents", question, looks)?.reply;
  if (!reply?.ok) return null;
  const installed = reply.value.filter(({ isInstalled }) => isInstalled);
  const missing = reply.value.filter(({ isInstalled }) => !isInstalled);
  const pick = async (name: string): Promise<void> => {
    if ((await act("pickAgent", { conversationId, name })).ok) onPicked();
  };
  return (
    <section className="agent-list" aria-label="Agents">
      <h3>{installed.length > 0 ? "Or use an agent that you have" : "Or bring your own agent"}</h3>
      <div className="found-agents">
        {installed.map(({ name, title, reach }) => (
          <button
            key={name}
            type="button"
            aria-label={`Use ${title}`}
            aria-description={REACH[reach]}
            onClick={() => pick(name)}
          >
            <strong>{title}</strong>
            <span className="hint">{REACH[reach]}</span>
          </button>
        ))}
      </div>
      {missing.length > 0 && (
        <details open={installed.length === 0}>
          <summary>{installed.length > 0 ? "Install another" : "None was found. To install one"}</summary>
          <ul>
            {missing.map((agent) => (
              <MissingAgent key={agent.name} agent={agent} />
            ))}
          </ul>
          <Button onClick={lookAgain}>Look again</Button>
        </details>
      )}
    </section>
  );
}
