import { join } from "node:path";
import { readText } from "../paths.ts";
import type { BasePolicy } from "./policy.ts";

/** npm needs its settings, such as the registry, and must not get the tokens among them. By the path of each hidden `.npmrc`. */
export function npmSettingsWithoutTokens({ homes, hidden }: BasePolicy): Map<string, string> {
  const settings = new Map<string, string>();
  for (const path of homes.map((home) => join(home, ".npmrc"))) {
    const text = hidden.includes(path) && readText(path);
    if (!text) continue;
    settings.set(
      path,
      text
        .replace(/^.*(?:^|[:\s])(?:_auth|_authToken|_password|key|keyfile)\s*=.*$/gim, "")
        .replace(/:\/\/[^\s/]*@/g, "://"),
    );
  }
  return settings;
}
