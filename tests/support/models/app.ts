import { startApp } from "../app.ts";
import { type HomeOptions, makeHome } from "../home.ts";
import { connectWindow } from "../window-client.ts";
import { type ModelServer, startModelServer } from "./server.ts";

export const SONNET = "anthropic/claude-sonnet-5-5";

/** Sets up every provider at the scripted server, and leaves the choice among them to the settings. */
export function everyProvider({ env }: ModelServer) {
  return { ...env.responses, ...env.google, ...env.openrouter, ...env.anthropic, ...env.ollama, TANDEM_MODEL: "" };
}

/** Chooses "provider/model". `path` is where on the scripted server the provider is, if not in its usual place. */
export async function switchTo({ calls }, { url, key }: ModelServer, named: string, path?: string) {
  const [provider, ...rest] = named.split("/");
  const needsKey = path || provider === "ollama";
  const entry = { provider, model: rest.join("/"), url: path ? `${url}/${path}/v1` : "", key: needsKey ? key : "" };
  const reply = await calls.connectModel(entry);
  if (!reply.ok) throw new Error(reply.message);
}

/** The built product with a window's connection, and this model chosen. */
export async function startWith(named: string, path?: string, options: HomeOptions = {}) {
  const model = await startModelServer();
  const settings = { codeExecution: { approvalMode: "auto-all" }, ...options.settings };
  const home = makeHome({ ...options, settings, env: { ...everyProvider(model), ...options.env } });
  const app = await startApp(home);
  const window = await connectWindow(app.link);
  await switchTo(window, model, named, path);
  return { model, home, app, ...window, switchTo: (other: string, at?: string) => switchTo(window, model, other, at) };
}
