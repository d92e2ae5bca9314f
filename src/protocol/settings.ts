import { z } from "zod";
import { MIN_DOCK_HEIGHT_PX } from "./limits.ts";
import { ACTIONS, normaliseChord, SHORTCUT_ACTIONS, type ShortcutAction } from "./shortcuts.ts";

interface Field<T> {
  schema: z.ZodType<T>;
  initial: T;
  /** Completes "must be …". */
  allowed: string;
  /** For a safety setting: the value that holds while the file's own cannot be read. */
  strictest?: T;
}

const MAX_RULES = 1000;

const line = z.string().max(4096).trim();

function text(allowed: string): Field<string> {
  return { schema: line, initial: "", allowed };
}

function number(initial: number, min: number, max: number): Field<number> {
  const quoted = z
    .string()
    .trim()
    .regex(/^\d+(\.\d\d?)?$/)
    .transform(Number);
  const schema = z.union([z.number(), quoted]).pipe(z.number().min(min).max(max));
  return { schema, initial, allowed: `a number from ${min} to ${max}` };
}

function whole(initial: number, min: number, max: number): Field<number> {
  const { schema } = number(initial, min, max);
  return { schema: schema.refine(Number.isInteger), initial, allowed: `a whole number from ${min} to ${max}` };
}

function flag(initial: boolean, strictest?: boolean): Field<boolean> {
  const quoted = z
    .string()
    .trim()
    .pipe(z.stringbool({ truthy: ["true"], falsy: ["false"] }));
  return { schema: z.union([z.boolean(), quoted]), initial, strictest, allowed: "true or false" };
}

function choice<const T extends string>(values: readonly [T, ...T[]], strictest?: T): Field<T> {
  const allowed = `one of ${values.map((value) => `"${value}"`).join(", ")}`;
  return { schema: z.string().trim().toLowerCase().pipe(z.enum(values)), initial: values[0], strictest, allowed };
}

/** One text counts as a list of one. */
const lines = z.union([z.array(line).max(100), line.transform((one) => [one])]).transform((all) => all.filter(Boolean));

const paths = (): Field<string[]> => ({ schema: lines, initial: [], allowed: "a list of paths" });

/** An entry that is no text is kept in a form that reads as no rule, so that it is reported and the others still hold. */
const rule = z
  .unknown()
  .transform((entry) => (typeof entry === "string" ? entry.trim() : `<${JSON.stringify(entry)}>`));

function rules(): Field<string[]> {
  const list = z.union([z.array(rule).max(MAX_RULES), line.transform((one) => [one])]);
  const allowed = `a list of at most ${MAX_RULES} rules, such as ["npm test"]`;
  return { schema: list.transform((all) => all.filter(Boolean)), initial: [], allowed };
}

function shortcut(action: ShortcutAction): Field<string[]> {
  const required = action === "toggle";
  const schema = lines
    .transform((all) => [...new Set(all.map(normaliseChord))])
    .pipe(z.array(z.string()).min(required ? 1 : 0));
  const allowed = `${required ? "at least one shortcut" : "a list of shortcuts"} such as "Ctrl+Shift+J", with Ctrl, Alt, Cmd or an F key`;
  return { schema, initial: ACTIONS[action].keys, allowed };
}

const shortcuts = Object.fromEntries(
  SHORTCUT_ACTIONS.map((action) => [`terminal.shortcuts.${action}`, shortcut(action)]),
) as Record<`terminal.shortcuts.${ShortcutAction}`, Field<string[]>>;

const address = (): Field<string> => text("a server's address");

/** Every setting, by its path in settings.json. An empty text means "not set". */
export const SETTING_FIELDS = {
  "appearance.theme": choice(["system", "light", "dark"]),
  "appearance.notifications": flag(true),
  "appearance.unfoldSteps": flag(false),
  "editor.command": text("a program's name or path, with any options"),
  "terminal.fontFamily": text("a font's name"),
  "terminal.fontSize": number(13, 6, 72),
  "terminal.shell": text("a program's name or path"),
  "terminal.scrollbackLines": whole(10_000, 0, 200_000),
  "terminal.dockHeight": whole(300, MIN_DOCK_HEIGHT_PX, 10_000),
  "terminal.whenSharing": choice(["ask", "read", "read-run"]),
  "terminal.attachContext": flag(true, false),
  "terminal.maskSecrets": flag(true),
  "terminal.screenReader": flag(false),
  "terminal.renderer": choice(["auto", "webgl", "dom"]),
  ...shortcuts,
  "codeExecution.enabled": flag(true, false),
  "codeExecution.workspace": text("a folder's path"),
  "codeExecution.shell": text("a program's name or path"),
  "codeExecution.sandbox": flag(true),
  "codeExecution.networkIsolation": flag(false, true),
  "codeExecution.readablePaths": paths(),
  "codeExecution.writablePaths": paths(),
  "codeExecution.approvalMode": choice(["auto-sandboxed", "ask", "auto-all"], "ask"),
  "codeExecution.rules.allow": rules(),
  "codeExecution.rules.deny": rules(),
  "codeExecution.terminalAccess": flag(false),
  "codeExecution.wakeAgent": flag(true, false),
  "models.default": text('"provider/model" or "agent/NAME"'),
  "models.contextTokens": whole(0, 0, 10_000_000),
  "models.maxSteps": whole(500, 1, 100_000),
  "models.urls.anthropic": address(),
  "models.urls.openai": address(),
  "models.urls.google": address(),
  "models.urls.openrouter": address(),
  "models.urls.ollama": address(),
  "models.urls.compatible": address(),
};

export type SettingKey = keyof typeof SETTING_FIELDS;
export type Settings = { [Key in SettingKey]: (typeof SETTING_FIELDS)[Key]["initial"] };
export const SETTING_KEYS = Object.keys(SETTING_FIELDS) as [SettingKey, ...SettingKey[]];

export interface SettingsState {
  values: Settings;
  /** What is wrong with the file, each as a sentence. */
  problems: string[];
  path: string;
}
