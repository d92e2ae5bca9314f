import { EventEmitter } from "node:events";
import { readFileSync, statSync } from "node:fs";
import writeFileAtomic from "write-file-atomic";
import { attempt, messageOf, Problem } from "../common/problem.ts";
import type { AgentSetting } from "../protocol/agents.ts";
import { SETTING_FIELDS, type SettingKey, type Settings, type SettingsState } from "../protocol/settings.ts";
import {
  decodeSettings,
  editSettings,
  type Faults,
  type ParsedSettings,
  parseSettings,
  strictestSettings,
} from "./settings-text.ts";

/** Polling follows symlinks, and editors that save by renaming. */
const WATCH_INTERVAL_MS = 250;

/** settings.json, kept current as the person edits it. */
export class SettingsFile extends EventEmitter<{ change: [] }> {
  values: Settings = strictestSettings();
  /** Apart from `values`, which go to the window: an agent's environment may hold a key. */
  agents: ReadonlyMap<string, AgentSetting> = new Map();
  private problems: string[] = [];
  /** Undefined until the file has been readable once. */
  private faults: Faults | undefined;
  private readonly timer = setInterval(() => this.poll(), WATCH_INTERVAL_MS).unref();
  private applied: string | undefined;
  private lastSeen: string | undefined;

  constructor(private readonly path: string) {
    super();
    this.reload();
  }

  get state(): SettingsState {
    return { values: this.values, problems: this.problems, path: this.path };
  }

  faultOf(key: SettingKey): string | undefined {
    return this.faults ? this.faults.get(key) : this.problems[0];
  }

  set(key: SettingKey, value: unknown): void {
    const field = SETTING_FIELDS[key];
    const checked = field.schema.safeParse(value);
    if (!checked.success) throw new Problem(`${key} must be ${field.allowed}.`);
    const { text, parsed } = this.read();
    if (!parsed.readable) throw new Problem(`Nothing was saved: ${this.path} cannot be read (${parsed.fault}).`);
    try {
      writeFileAtomic.sync(this.path, editSettings(text, key, checked.data));
    } catch (error) {
      throw new Problem(`${key} could not be saved in ${this.path}: ${messageOf(error)}`);
    }
    this.reload();
  }

  dispose(): void {
    clearInterval(this.timer);
  }

  private read(): { text: string; parsed: ParsedSettings } {
    let text = "";
    try {
      text = decodeSettings(readFileSync(this.path));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ENOENT") {
        return { text, parsed: { readable: false, fault: messageOf(error) } };
      }
    }
    return { text, parsed: parseSettings(text) };
  }

  /** A change counts once it has been seen twice. A file caught empty in mid-save would loosen every setting. */
  private poll(): void {
    const seen = this.stamp();
    if (seen === this.lastSeen && seen !== this.applied) this.reload();
    this.lastSeen = seen;
  }

  private stamp(): string {
    const stats = attempt(() => statSync(this.path, { bigint: true }));
    return stats ? `${stats.ino} ${stats.size} ${stats.ctimeNs}` : "missing";
  }

  private reload(): void {
    this.applied = this.stamp();
    const { parsed } = this.read();
    if (parsed.readable) {
      this.values = parsed.values;
      this.agents = parsed.agents;
      this.problems = parsed.problems;
      this.faults = parsed.faults;
    } else {
      const meanwhile = this.faults ? "the earlier settings hold" : "the agent runs nothing";
      this.problems = [`settings.json cannot be read: ${parsed.fault}. Until it is mended, ${meanwhile}.`];
    }
    this.emit("change");
  }
}
