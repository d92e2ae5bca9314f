import type { Paths } from "../store/paths.ts";
import type { SettingsFile } from "../store/settings-file.ts";

/** A note is something that Tandem works without. A fault is something that is meant to work and does not. */
export type Finding = { level: "ok"; text: string } | { level: "note" | "fault"; text: string; remedy: string };

export interface CheckDeps {
  paths: Paths;
  settings: SettingsFile;
  env: NodeJS.ProcessEnv;
  /** Aborts when the person interrupts the doctor. */
  signal: AbortSignal;
}

export type Check = (deps: CheckDeps) => Finding[] | Promise<Finding[]>;

export function ok(text: string): Finding {
  return { level: "ok", text };
}

export function note(text: string, remedy: string): Finding {
  return { level: "note", text, remedy };
}

export function fault(text: string, remedy: string): Finding {
  return { level: "fault", text, remedy };
}
