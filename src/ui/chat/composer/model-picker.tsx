import { Bot, LoaderCircle, Settings, Sparkles } from "lucide-react";
import { Popover } from "radix-ui";
import { type ReactNode, useState } from "react";
import { agentIn, choiceOfAgent } from "../../../protocol/agents.ts";
import type { ConversationInfo } from "../../../protocol/conversations.ts";
import { PROVIDER_IDS, PROVIDERS, type ProviderId } from "../../../protocol/providers.ts";
import { useActions } from "../../actions/registry.ts";
import { act, call } from "../../host/connection.ts";
import { useLatestReply } from "../../host/queries.ts";
import { PopoverPanel } from "../../kit/popover.tsx";
import { openSettings, useApp } from "../../store.ts";
import { REACH, useChoice } from "./agent-controls.tsx";
import { FilteredList, type ListRow } from "./option-list.tsx";

interface Model {
  provider: ProviderId;
  model: string;
}

function modelIn(choice: string | null): Model | undefined {
  const provider = PROVIDER_IDS.find((id) => choice?.startsWith(`${id}/`));
  return provider && { provider, model: choice?.slice(provider.length + 1) ?? "" };
}

interface ListProps {
  conversationId: string;
  choice: string | null;
  onDone(): void;
}

/** What is in use comes first, whether or not its server lists it. Then the agents, then the other models. */
function ModelList({ conversationId, choice, onDone }: ListProps): ReactNode {
  const reply = useLatestReply("offerModels", {})?.reply;
  const found = useLatestReply("findAgents", { conversationId })?.reply;
  const offers = reply?.ok ? reply.value : [];
  const problems = reply?.ok === false ? [reply.message] : offers.flatMap(({ problem }) => problem ?? []);
  const current = modelIn(choice);
  const listed = offers.flatMap(({ provider, models }) => models.map((model) => ({ provider, model })));
  const modelRows = [...(current?.model ? [current] : []), ...listed].map(({ provider, model }) => ({
    key: `${provider}/${model}`,
    name: model,
    group: PROVIDERS[provider].name,
    pick: () => act("pickModel", { provider, model, conversationId }),
  }));
  const agentRows = (found?.ok ? found.value : [])
    .filter(({ isInstalled }) => isInstalled)
    .map(({ name, title, reach }) => ({
      key: choiceOfAgent(name),
      name: title,
      group: "Agent",
      note: REACH[reach],
      pick: () => act("pickAgent", { name, conversationId }),
    }));
  const rows = [...new Map([...agentRows, ...modelRows].map((row) => [row.key, row])).values()]
    .map(
      ({ pick, ...row }): ListRow => ({ ...row, isInUse: row.key === choice, onPick: () => void [pick(), onDone()] }),
    )
    .sort((a, b) => Number(b.isInUse) - Number(a.isInUse));
  const isComplete = reply && found;
  return (
    <>
      <FilteredList
        label="Models"
        placeholder="Find a model"
        rows={rows}
        whenNone={isComplete && "No model matches. Any name can be entered in Settings."}
      />
      {!isComplete && (
        <p>
          <LoaderCircle className="spinner" /> Asking for the list…
        </p>
      )}
      {offers.map(({ provider, noList }) => noList && <p key={provider}>{noList}</p>)}
      {problems.map((problem) => (
        <p key={problem} className="problem">
          {problem}
        </p>
      ))}
      <footer>
        <button type="button" className="quiet-button" onClick={() => openSettings("Models")}>
          <Settings />
          <span>Providers, keys and agents…</span>
        </button>
      </footer>
    </>
  );
}

export function ModelPicker({ conversation }: { conversation: ConversationInfo }): ReactNode {
  const conversationId = conversation.id;
  const choice = useChoice(conversation);
  const agent = agentIn(choice);
  const title = useApp((app) => app.agents.find(({ name }) => name === agent)?.title ?? agent);
  const [open, setOpen] = useState(false);
  const model = modelIn(choice);
  const name = title ?? (model ? model.model || PROVIDERS[model.provider].name : "No model");
  const onOpenChange = async (wanted: boolean): Promise<void> => {
    const found = wanted && !choice ? await call("findAgents", { conversationId }) : undefined;
    if (found?.ok && !found.value.some(({ isInstalled }) => isInstalled)) openSettings("Models");
    else setOpen(wanted);
  };
  useActions({ changeModel: () => onOpenChange(true) });
  return (
    <Popover.Root open={open} onOpenChange={onOpenChange}>
      <Popover.Trigger className="quiet-button" aria-label={choice ? `Change model, now ${name}` : undefined}>
        {agent ? <Bot /> : <Sparkles />}
        <span>{name}</span>
      </Popover.Trigger>
      <PopoverPanel className="model-picker" aria-label="Choose a model" side="top" returnsTo="message">
        <ModelList conversationId={conversationId} choice={choice} onDone={() => setOpen(false)} />
      </PopoverPanel>
    </Popover.Root>
  );
}
