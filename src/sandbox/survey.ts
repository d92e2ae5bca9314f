import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { SURVEY_PROGRAM } from "../common/own-files.ts";
import type { Gap } from "./gaps.ts";
import { GitConfigs } from "./git-config.ts";
import { type Guarded, type Guards, guardRepository } from "./guards.ts";

/** Under `dist/` also when the source is run directly, as in the tests. */
const WORKER = SURVEY_PROGRAM;

export interface SurveyLimits {
  /** For finding the repositories. Reading them may take as long again. */
  searchMs: number;
  repositories: number;
}

/** On macOS every guard is part of one profile, which has to fit in one argument. */
export const SURVEY_LIMITS: SurveyLimits = {
  searchMs: 10_000,
  repositories: process.platform === "darwin" ? 120 : 2000,
};
/** Beyond the worker's own deadlines. It is then stuck, as on a network drive that does not answer. */
const STUCK_MS = 5000;

export interface SurveyRequest {
  folders: string[];
  env: Record<string, string>;
  limits: SurveyLimits;
}

export interface Survey extends Guards {
  /** Nearest first, each with the folder of a repository that calls for it. */
  guarded: (Guarded & { repository: string })[];
}

async function surveyWithoutSearch({ folders, env }: SurveyRequest): Promise<Survey> {
  const survey: Survey = { guarded: [], gaps: folders.map((path): Gap => ({ path, cause: "unsearched" })) };
  const configs = new GitConfigs(env);
  for (const repository of folders) {
    const { guarded, gaps } = await guardRepository(repository, configs);
    survey.guarded.push(...guarded.map((guard) => ({ ...guard, repository })));
    survey.gaps.push(...gaps);
  }
  return survey;
}

/** The guards for the repositories around and inside `folders`. A project may be huge, so another thread looks. */
export async function surveyRepositories(
  folders: string[],
  env: Record<string, string>,
  limits = SURVEY_LIMITS,
): Promise<Survey> {
  if (folders.length === 0) return { guarded: [], gaps: [] };
  const request: SurveyRequest = { folders, env, limits };
  let worker: Worker | undefined;
  try {
    worker = new Worker(WORKER, { workerData: request, execArgv: [] });
    const [survey] = await once(worker, "message", { signal: AbortSignal.timeout(2 * limits.searchMs + STUCK_MS) });
    return survey;
  } catch {
    return surveyWithoutSearch(request);
  } finally {
    void worker?.on("error", () => {}).terminate();
  }
}
