// Tools need their settings, such as a mirror's address, and must not get the credentials among them.
import { basename, dirname, join } from "node:path";
import { readText, realPath } from "../paths.ts";
import type { BasePolicy } from "./policy.ts";

const SECRET_NAME = /pass|pwd|secret|token|key|credential|auth|webhook|(?:user(?:name)?|login|pw|(?<!com)pat|dsn)$/i;

/** A value may set further names, as a JVM's arguments and a database's address do. */
function holdsSecret(name: string, value: string): boolean {
  return [name, ...(value.match(/(?<![\w.-])[\w.-]+(?==)/g) ?? [])].some((one) => SECRET_NAME.test(one));
}

function stripNpm(text: string): string {
  return text.replace(/^.*(?:^|[:\s])(?:_auth|_authToken|_password|key|keyfile)\s*=.*$/gim, "");
}

/** A comment often holds an earlier password. A profile's properties may have any name. */
function stripMaven(text: string): string {
  return text
    .replace(/<!\[CDATA\[[\s\S]*?\]\]>|<!--[\s\S]*?(?:-->|$)/g, (found) => (found.startsWith("<!--") ? "" : found))
    .replace(/<servers(?:\s[^>]*)?(?<!\/)>[\s\S]*?(?:<\/servers\s*>|$)/g, "")
    .replace(
      /<([\w.-]+)(?:\s[^>]*)?>((?:<!\[CDATA\[[\s\S]*?\]\]>|[^<])*)<\/\1\s*>/g,
      (element, name: string, value: string) => (holdsSecret(name, value) ? "" : element),
    );
}

/** A line that ends in a backslash goes on. */
function stripGradle(text: string): string {
  const lines = text.replace(/\\\r?\n[ \t]*/g, "").split(/\r?\n/);
  return lines
    .filter((line) => !/^\s*[#!]/.test(line) && !holdsSecret(/[^\s=:]+/.exec(line)?.[0] ?? "", line))
    .join("\n");
}

const STRIPPERS = { ".npmrc": stripNpm, ".m2/settings.xml": stripMaven, ".gradle/gradle.properties": stripGradle };

/** By the path of each hidden settings file, what to show in its place. */
export function settingsWithoutSecrets({ homes, hidden }: Pick<BasePolicy, "homes" | "hidden">): Map<string, string> {
  const settings = new Map<string, string>();
  for (const home of homes)
    for (const [name, strip] of Object.entries(STRIPPERS)) {
      const path = join(realPath(join(home, dirname(name))), basename(name));
      const text = hidden.includes(path) && readText(path);
      // In UTF-16 no pattern would find a secret.
      if (text && !text.includes("\0")) settings.set(path, strip(text).replace(/:\/\/[^\s/]*@/g, "://"));
    }
  return settings;
}
