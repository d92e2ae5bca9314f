import { expect, test } from "vitest";
import { chooseModel } from "../../src/agent/builtin/providers/model-choice.ts";
import { parseSettings } from "../../src/store/settings-text.ts";

function choose(env: Record<string, string>, models = {}) {
  const parsed = parseSettings(JSON.stringify({ models }));
  if (!parsed.readable) throw new Error(parsed.fault);
  return chooseModel({ env, settings: parsed.values, storedKey: () => undefined });
}

test.each([
  [{ ANTHROPIC_API_KEY: "k" }, { provider: "anthropic", url: "https://api.anthropic.com/v1", key: "k" }],
  [
    { ANTHROPIC_API_KEY: "k", ANTHROPIC_BASE_URL: "https://proxy.test/claude/" },
    { url: "https://proxy.test/claude/v1" },
  ],
  [{ OPENAI_API_KEY: " k\n" }, { provider: "openai", url: "https://api.openai.com/v1", key: "k" }],
  [
    { OPENAI_BASE_URL: "localhost:8080", TANDEM_MODEL: "openai/local" },
    { url: "http://localhost:8080/v1", key: undefined, model: "local" },
  ],
  [{ OPENAI_API_KEY: "k", OPENAI_BASE_URL: "[::1]:8080" }, { url: "http://[::1]:8080/v1" }],
  [{ OPENAI_API_KEY: "k", OPENAI_BASE_URL: "localhost-proxy.test" }, { url: "https://localhost-proxy.test/v1" }],
  [{ GEMINI_API_KEY: "k" }, { provider: "google" }],
  [
    { OPENROUTER_API_KEY: "k", TANDEM_MODEL: "openrouter/maker/name" },
    { provider: "openrouter", model: "maker/name" },
  ],
  [{ OLLAMA_HOST: "0.0.0.0" }, { provider: "ollama", url: "http://127.0.0.1:11434/v1" }],
  [{ OLLAMA_HOST: "box:1234" }, { url: "http://box:1234/v1" }],
])("the environment %j sets up a provider", (env, expected) => {
  expect(choose(env)).toMatchObject(expected);
});

test("with nothing set up there is no model", () => {
  expect(choose({ OPENAI_API_KEY: "" })).toBeUndefined();
});

test("TANDEM_MODEL overrides the default model", () => {
  expect(choose({ OPENAI_API_KEY: "k", TANDEM_MODEL: "openai/b" }, { default: "openai/a" })).toMatchObject({
    model: "b",
  });
});

test("a key from the environment does not go to a server named in the settings", () => {
  expect(choose({ OPENAI_API_KEY: "k" }, { urls: { openai: "https://other.test" } })).toMatchObject({ key: undefined });
});

test.each([
  [{ TANDEM_MODEL: "gpt" }, /TANDEM_MODEL must be provider\/model/],
  [{ TANDEM_MODEL: "anthropic/x" }, /ANTHROPIC_API_KEY/],
  [{ OPENAI_API_KEY: "“k”" }, /character that no key has/],
  [{ OPENAI_API_KEY: "k", OPENAI_BASE_URL: "ftp://x" }, /address for OpenAI is not valid/],
])("the environment %j gets a clear error", (env, message) => {
  expect(() => choose(env)).toThrow(message);
});
