import { Check, LoaderCircle, Settings, Sparkles } from "lucide-react";
import { Popover } from "radix-ui";
import { type KeyboardEvent, type ReactNode, useId, useState } from "react";
import { type ModelOffer, type ModelStatus, PROVIDERS, type ProviderId } from "../../../protocol/providers.ts";
import { act } from "../../host/connection.ts";
import { useLatestReply } from "../../host/queries.ts";
import { PopoverPanel } from "../../kit/popover.tsx";
import { openSettings, useApp } from "../../store.ts";
import { Option, useListChoice } from "./option-list.tsx";

type Current = Extract<ModelStatus, { ready: true }>;

interface Choice {
  provider: ProviderId;
  model: string;
}

/** The model in use comes first, whether or not its server lists it. */
function choicesFrom(offers: ModelOffer[], current: Current, filter: string): Choice[] {
  const others = offers
    .flatMap(({ provider, models }) => models.map((model) => ({ provider, model })))
    .filter(({ provider, model }) => provider !== current.provider || model !== current.model);
  const words = filter.toLowerCase().split(/\s+/);
  return [...(current.model ? [current] : []), ...others].filter(({ provider, model }) =>
    words.every((word) => `${PROVIDERS[provider].name} ${model}`.toLowerCase().includes(word)),
  );
}

function ModelList({ current, onDone }: { current: Current; onDone(): void }): ReactNode {
  const [filter, setFilter] = useState("");
  const reply = useLatestReply("offerModels", {})?.reply;
  const offers = reply?.ok ? reply.value : [];
  const problems = reply?.ok === false ? [reply.message] : offers.flatMap(({ problem }) => problem ?? []);
  const choices = choicesFrom(offers, current, filter);
  const { index, move } = useListChoice(choices.length, filter, 0);
  const id = useId();
  const pick = ({ provider, model }: Choice): void => {
    void act("pickModel", { provider, model });
    onDone();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const choice = choices[index];
    if (event.nativeEvent.isComposing || move(event) || event.key !== "Enter" || !choice) return;
    event.preventDefault();
    pick(choice);
  };
  return (
    <>
      <input
        role="combobox"
        aria-label="Find a model"
        aria-expanded
        aria-controls={id}
        aria-activedescendant={index < 0 ? undefined : `${id}-${index}`}
        placeholder="Find a model"
        spellCheck={false}
        value={filter}
        onChange={({ target }) => setFilter(target.value)}
        onKeyDown={onKeyDown}
      />
      <div id={id} className="options" role="listbox" aria-label="Models">
        {choices.map((choice, position) => (
          <Option
            key={`${choice.provider}/${choice.model}`}
            id={`${id}-${position}`}
            highlighted={position === index}
            onChoose={() => pick(choice)}
          >
            <span>{choice.model}</span>
            {choice === current && <Check aria-label="In use" />}
            <small>{PROVIDERS[choice.provider].name}</small>
          </Option>
        ))}
      </div>
      {!reply && (
        <p>
          <LoaderCircle className="spinner" /> Asking for the list…
        </p>
      )}
      {reply && choices.length === 0 && <p>No model matches. Any name can be entered in Settings.</p>}
      {offers.map(({ provider, noList }) => noList && <p key={provider}>{noList}</p>)}
      {problems.map((problem) => (
        <p key={problem} className="problem">
          {problem}
        </p>
      ))}
      <footer>
        <button type="button" className="quiet-button" onClick={() => openSettings("Models")}>
          <Settings />
          <span>Providers and keys…</span>
        </button>
      </footer>
    </>
  );
}

export function ModelPicker(): ReactNode {
  const model = useApp((app) => app.model);
  const [open, setOpen] = useState(false);
  const name = model.ready ? model.model || PROVIDERS[model.provider].name : "No model";
  return (
    <Popover.Root open={open} onOpenChange={(wanted) => (model.ready ? setOpen(wanted) : openSettings("Models"))}>
      <Popover.Trigger className="quiet-button" aria-label={model.ready ? `Change model, now ${name}` : undefined}>
        <Sparkles />
        <span>{name}</span>
      </Popover.Trigger>
      <PopoverPanel className="model-picker" aria-label="Choose a model" side="top" returnsTo="message">
        {model.ready && <ModelList current={model} onDone={() => setOpen(false)} />}
      </PopoverPanel>
    </Popover.Root>
  );
}
