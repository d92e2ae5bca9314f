import { type FormEvent, type ReactNode, useId, useState } from "react";
import {
  type KeyPlace,
  OLLAMA_ADVICE,
  PROVIDER_IDS,
  PROVIDERS,
  type ProviderId,
  UNCONFIRMED_SERVER,
} from "../../protocol/providers.ts";
import { call } from "../host/connection.ts";
import { Button } from "../kit/buttons.tsx";
import { conversationInView, useApp } from "../store.ts";

interface Entry {
  provider: ProviderId;
  key: string;
  url: string;
  model: string;
}

const KEY_PLACES: Record<KeyPlace, string> = {
  keychain: "Kept in the system's keychain",
  file: "Kept in a file that only you can read",
  environment: "Taken from the environment",
};

export function ModelForm({ onConnected }: { onConnected(): void }): ReactNode {
  const status = useApp((app) => app.model);
  const settings = useApp((app) => app.settings.values);
  const entryFor = (provider: ProviderId): Entry => ({
    provider,
    key: "",
    url: settings[`models.urls.${provider}`],
    model: status.ready && status.provider === provider ? status.model : (PROVIDERS[provider].defaultModel ?? ""),
  });
  const [entry, setEntry] = useState(() => entryFor(status.ready ? status.provider : "anthropic"));
  const [offered, setOffered] = useState<string[]>([]);
  const [problem, setProblem] = useState(status.ready ? null : status.problem);
  const [checking, setChecking] = useState(false);
  const listId = useId();
  const { keyVariable, defaultUrl } = PROVIDERS[entry.provider];
  const inUse = status.ready && status.provider === entry.provider;
  const keyPlace = inUse ? status.keyPlace : null;

  const bind = (name: "key" | "url" | "model") => ({
    className: "field",
    value: entry[name],
    spellCheck: false,
    autoComplete: "off",
    onChange: ({ target }: { target: HTMLInputElement }) => {
      setEntry({ ...entry, [name]: target.value });
      // "Use anyway" is only for the address that was checked.
      if (name === "url") setProblem(null);
    },
  });
  const changeProvider = (provider: ProviderId): void => {
    setEntry(entryFor(provider));
    setOffered([]);
    setProblem(null);
  };
  const loadModels = async (): Promise<void> => {
    const reply = await call("listModels", entry);
    setOffered(reply.ok ? reply.value : []);
  };
  const forgetKey = async (): Promise<void> => {
    const reply = await call("forgetKey", { provider: entry.provider });
    setProblem(reply.ok ? null : reply.message);
  };
  const connect = async (anyway: boolean): Promise<void> => {
    setChecking(true);
    const reply = await call("connectModel", { ...entry, anyway, conversationId: conversationInView()?.id });
    setChecking(false);
    setProblem(reply.ok ? null : reply.message);
    if (reply.ok) onConnected();
  };
  const submit = (event: FormEvent): void => {
    event.preventDefault();
    void connect(false);
  };
  return (
    <form className="model-form" onSubmit={submit}>
      <label>
        Provider
        <select
          className="field"
          value={entry.provider}
          onChange={({ target }) => changeProvider(target.value as ProviderId)}
        >
          {PROVIDER_IDS.map((id) => (
            <option key={id} value={id}>
              {PROVIDERS[id].name}
            </option>
          ))}
        </select>
      </label>
      <label>
        Server address
        <input
          {...bind("url")}
          required={!defaultUrl}
          placeholder={(inUse ? status.url : defaultUrl) ?? "http://127.0.0.1:8080/v1"}
        />
      </label>
      <label>
        API key
        <input
          {...bind("key")}
          type="password"
          placeholder={
            keyPlace ? KEY_PLACES[keyPlace] : keyVariable ? `Or set ${keyVariable}` : "If the server needs one"
          }
        />
      </label>
      <label>
        Model
        <input {...bind("model")} required list={listId} placeholder="The model's name" onFocus={loadModels} />
      </label>
      <datalist id={listId}>
        {offered.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      {entry.provider === "ollama" && (
        <p className="hint">
          Ollama's context can be as small as 4,096 tokens, and it cuts a longer request silently. {OLLAMA_ADVICE}
        </p>
      )}
      <div className="modal-actions row">
        <span className="problem" role="alert">
          {problem}
        </span>
        {keyPlace && keyPlace !== "environment" && <Button onClick={forgetKey}>Forget key</Button>}
        {problem?.endsWith(UNCONFIRMED_SERVER) && (
          <Button disabled={checking} onClick={() => connect(true)}>
            Use anyway
          </Button>
        )}
        <Button type="submit" tone="primary" disabled={checking}>
          {checking ? "Checking…" : "Connect"}
        </Button>
      </div>
    </form>
  );
}
