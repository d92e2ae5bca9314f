import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { Checkpoints } from "../../src/changes/checkpoints.ts";
import { notesOn } from "../../src/changes/review.ts";
import { LIMITS, type Limits } from "../../src/changes/scanner.ts";
import { carryOut, prepareUndo, reversed } from "../../src/changes/undo.ts";
import { Recording } from "../../src/chat/changes/recording.ts";
import type { UndoStep } from "../../src/protocol/changes.ts";
import type { Home } from "../support/home.ts";

/** Every path below a folder, with its mode and its bytes, one character to a byte. */
export function pictureOf(root: string, skips = /^$/): Record<string, string> {
  const picture = {};
  const walk = (folder: string) => {
    for (const name of readdirSync(Buffer.from(root + folder, "latin1"), "latin1")) {
      const key = `${folder}/${name}`.slice(1);
      if (skips.test(key)) continue;
      const path = Buffer.from(`${root}/${key}`, "latin1");
      const stats = lstatSync(path);
      const content = stats.isFile() ? readFileSync(path, "latin1") : stats.isSymbolicLink() ? readlinkSync(path) : "";
      picture[key] = `${stats.mode.toString(8)} ${content}`;
      if (stats.isDirectory()) walk(`/${key}`);
    }
  };
  walk("");
  return picture;
}

/** Runs a script in the project, as the person would. */
export function shellIn(home: Home) {
  const identity = { GIT_AUTHOR_NAME: "P", GIT_COMMITTER_NAME: "P", EMAIL: "p@example.com" };
  return (script: string) =>
    execFileSync("bash", ["--norc", "-ec", script], {
      cwd: home.project,
      env: { ...home.env, ...identity },
      encoding: "utf8",
      stdio: "pipe",
    });
}

export const isSafe = ({ effect, isDoubtful }: UndoStep) => effect !== "overwrite" && !isDoubtful;

/** The checkpoints of a home's project, without the app around them. */
export function recordProject(home: Home, limits: Partial<Limits> = {}, folder = home.project) {
  const checkpoints = new Checkpoints(join(home.data, "checkpoints"), { ...LIMITS, ...limits });
  onTestFinished(() => checkpoints.close());
  const recorder = checkpoints.open({ folder, hidden: [join(folder, "private")], env: home.env });
  const sh = shellIn(home);
  const conversation = (conversationId: string) => {
    const deps = { conversationId, isAlive: () => true, recorder: async () => recorder, isNews: () => true };
    const recording = new Recording({ ...deps, amendRow: () => {}, addSum: () => {} });
    const entries = (row?: string) =>
      recorder.ledger
        .read(conversationId)
        .filter((entry) => (row ? entry.row === row && entry.by !== "undo" : entry.by !== "plan"));
    const plan = (read: typeof entries) => recorder.exclusively(() => prepareUndo(recorder, read));
    const undo = async (read: typeof entries, pick = isSafe, meanwhile = () => {}) => {
      const planned = await plan(read);
      const stepIds = planned.steps.filter(pick).map(({ id }) => id);
      const undoId = randomUUID();
      const { failures } = await recorder.exclusively(() =>
        carryOut(recorder, planned, stepIds, { conversationId, undoId }, meanwhile),
      );
      return {
        steps: planned.steps,
        effects: Object.fromEntries(planned.steps.map(({ path, effect }) => [path, effect])),
        notes: notesOn(recorder, planned.entries, planned.untouchable),
        failures: Object.fromEntries(failures),
        takeBack: () => undo(() => entries(undoId)),
        finish: () => undo(() => entries(undoId).map(reversed)),
      };
    };
    return {
      recording,
      /** One call of the agent's. */
      async agent(act: string | (() => unknown), path?: string) {
        const call = recording.forCall(randomUUID(), new AbortController().signal);
        await call.begin(path);
        await (typeof act === "string" ? sh(act) : act());
        return call.finish(true);
      },
      undoAll: (pick = isSafe, meanwhile?: () => void) => undo(() => entries(), pick, meanwhile),
    };
  };
  return {
    ...conversation("one"),
    conversation,
    checkpoints,
    recorder,
    sh,
    picture: (skips?: RegExp) => pictureOf(home.project, skips),
  };
}
