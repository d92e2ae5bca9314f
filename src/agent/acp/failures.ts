import { type AuthMethod, RequestError } from "@agentclientprotocol/sdk";
import { attempt, messageOf } from "../../common/problem.ts";
import { cut } from "../../common/text.ts";
import { KEY_VARIABLES } from "../../protocol/providers.ts";
import type { Notice } from "../agent.ts";
import { type AgentEntry, terminalArgs } from "./catalogue.ts";
import { LinkLost } from "./link.ts";

const AUTH_REQUIRED = -32000;
/** Gemini CLI and opencode pass their provider's refusal on under another code. */
const SIGNED_OUT = /api[ _-]?key|unauthori[sz]ed|authenticat|\b(log|sign)(ged|ed)?[ -]?(in|out)\b|\/login/i;
const MAX_QUOTED_CHARS = 500;
const MAX_SIGN_INS = 4;

/** One way to sign in: by the agent's program in a terminal, or without `terminal` by asking the running agent. */
export interface SignIn {
  id: string;
  name: string;
  terminal?: { args: string[]; env: Record<string, string> };
}

/** Those that would have Tandem ask for a key are left out. */
export function signInsOf(entry: AgentEntry, methods: AuthMethod[]): SignIn[] {
  const args = entry.known?.signInArgs;
  if (args) return [{ id: "terminal", name: "Sign in", terminal: { args: terminalArgs(entry, args), env: {} } }];
  return methods
    .filter(({ _meta }) => !_meta?.["api-key"] && !_meta?.gateway)
    .slice(0, MAX_SIGN_INS)
    .map((method) => ({
      id: method.id,
      name: cut(method.name, 60),
      terminal:
        "type" in method && method.type === "terminal"
          ? { args: [...entry.args, ...(method.args ?? [])], env: method.env ?? {} }
          : undefined,
    }));
}

/** A provider's refusal often comes as JSON inside the message, and a reason in the error's data. */
export function quote({ message, data }: RequestError): string {
  const inner: unknown = attempt(() => JSON.parse(message.slice(message.indexOf("{"))).error.message);
  const details: unknown =
    typeof data === "object" && data ? (Reflect.get(data, "details") ?? Reflect.get(data, "message")) : data;
  const parts = [typeof inner === "string" ? inner : message.replace(/^Internal error: /, ""), details];
  const said = [...new Set(parts.filter((part) => typeof part === "string" && part))].join(": ");
  return cut(said, MAX_QUOTED_CHARS).replace(/[.\s]*$/, ".");
}

export function isSignedOut(error: unknown): error is RequestError {
  return (
    error instanceof RequestError &&
    (error.code === AUTH_REQUIRED || error.code === 401 || SIGNED_OUT.test(quote(error)))
  );
}

/** The agent is running, and has not started Tandem's MCP server. */
export class NoToolServer extends Error {}

export function describeNoToolServer({ title, known }: AgentEntry): string {
  const remedy = known?.noServerHint ?? 'Check that its settings allow an MCP server named "tandem".';
  return `${title} has not started Tandem's MCP server, so it cannot use the shared shell. ${remedy}`;
}

interface Circumstances {
  entry: AgentEntry;
  signIns: SignIn[];
  /** The person's environment, from which Tandem's keys were taken out. */
  personsEnv: Record<string, string>;
}

/** Words a fault of the agent's. Anything else is thrown on. */
export function noticeFor(error: unknown, { entry, signIns, personsEnv }: Circumstances): Notice {
  const { title, name, known, keepEnv, env } = entry;
  const remedies = signIns.map(({ id, name: label }) => ({ id, label }));
  if (isSignedOut(error)) {
    const withheld = KEY_VARIABLES.filter((key) => personsEnv[key] && !keepEnv.includes(key) && !(key in env));
    const keys =
      withheld.length > 0 &&
      `Tandem keeps ${withheld.join(" and ")} to itself, unless "keepEnv" under agents.${name} in settings.json names it.`;
    const how = remedies.length > 0 ? "Sign in, then retry." : "Sign in with its own program, then retry.";
    const text = [`${title} is not signed in: ${quote(error)}`, how, keys].filter(Boolean).join(" ");
    return { cause: "agent", text, remedies };
  }
  if (error instanceof NoToolServer) {
    const opens = known?.noServerHint ? remedies.map(({ id }) => ({ id, label: `Open ${title}` })) : [];
    return { cause: "agent", text: describeNoToolServer(entry), remedies: opens };
  }
  if (error instanceof RequestError) return { cause: "agent", text: `${title} failed: ${quote(error)}` };
  if (error instanceof LinkLost) return { cause: "agent", text: `${messageOf(error)}\nRetry starts it again.` };
  throw error;
}
