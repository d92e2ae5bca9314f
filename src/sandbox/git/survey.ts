import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { SURVEY_PROGRAM } from "../../common/own-files.ts";
import { ancestorsOf, isWithin } from "../paths.ts";
import { GitConfigs } from "./config.ts";
import { type Gap, type Guard, type Guards, guardRepository } from "./guards.ts";
import { isRepository } from "./repositories.ts";

export interface SurveyLimits {
  /** For finding the repositories. Reading them may take as long again. */
  searchMs: number;
  repositories: number;
}

/** On macOS every guard is part of one profile, which has to fit in one argument. */
export function surveyLimitsOn(platform: NodeJS.Platform): SurveyLimits {
  return { searchMs: 10_000, repositories: platform === "darwin" ? 120 : 2000 };
}

export const SURVEY_LIMITS = surveyLimitsOn(process.platform);
/** Beyond the worker's own deadlines. It is then stuck, as on a network drive that does not answer. */
const STUCK_MS = 5000;

export interface SurveyRequest {
  folders: string[];
  env: Record<string, string>;
  limits: SurveyLimits;
}

export interface Survey extends Guards {
  /** Nearest first, each with the folder of a repository that calls for it. */
  guarded: (Guard & { repository: string })[];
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
    worker = new Worker(SURVEY_PROGRAM, { workerData: request, execArgv: [] });
    const [survey] = await once(worker, "message", { signal: AbortSignal.timeout(2 * limits.searchMs + STUCK_MS) });
    return survey;
  } catch {
    return surveyWithoutSearch(request);
  } finally {
    void worker?.on("error", () => {}).terminate();
  }
}

const MAX_REMEMBERED_PROJECTS = 16;
const MIN_SEARCH_INTERVAL_MS = 5000;
/** So that searching takes a twentieth of the time at most. */
const INTERVAL_PER_SEARCH_TIME = 20;

interface Search {
  /** By guarded path, a repository that calls for that guard. */
  repositories: Promise<Map<string, string>>;
  renewAt: number;
}

/**
 * Tells whether one file decides what git runs, at a cost that does not grow with the project. The repositories
 * around the file are read afresh. One elsewhere can name it too, and those are known from the latest search.
 */
export class GuardedFiles {
  private readonly searches = new Map<string, Search>();

  /** Whether a sandbox that writes `project` and the `others` would guard `path`. */
  async has(path: string, project: string, env: Record<string, string>, others: string[] = []): Promise<boolean> {
    const folders = [project, ...others];
    const isOpened = (place: string): boolean => folders.some((folder) => isWithin(place, folder));
    return this.isGuardedOn([path, ...ancestorsOf(path)].filter(isOpened), folders, env);
  }

  /** Whether a repository around `path`, or one in `folders`, calls for a guard on it, wherever it lies. */
  isNamed(path: string, folders: string[], env: Record<string, string>): Promise<boolean> {
    return this.isGuardedOn([path, ...ancestorsOf(path)], folders, env);
  }

  private async isGuardedOn(way: string[], folders: string[], env: Record<string, string>): Promise<boolean> {
    const searches = await Promise.all(folders.map((folder) => this.searchOf(folder, env).repositories));
    const configs = new GitConfigs(env);
    const elsewhere = searches.flatMap((known) => way.flatMap((step) => known.get(step) ?? []));
    for (const repository of new Set([...folders, ...way.filter(isRepository), ...elsewhere])) {
      const { guarded } = await guardRepository(repository, configs);
      if (guarded.some((guard) => way.includes(guard.path))) return true;
    }
    return false;
  }

  /** Only the first is waited for. A later one takes its place once it is done. */
  private searchOf(project: string, env: Record<string, string>): Search {
    const latest = this.searches.get(project);
    const start = performance.now();
    if (latest && start < latest.renewAt) return latest;
    const repositories: Search["repositories"] = surveyRepositories([project], env).then(({ guarded }) => {
      const now = performance.now();
      search.repositories = repositories;
      search.renewAt = now + Math.max(MIN_SEARCH_INTERVAL_MS, INTERVAL_PER_SEARCH_TIME * (now - start));
      return new Map(guarded.map(({ path, repository }) => [path, repository]));
    });
    const search: Search = { repositories: latest?.repositories ?? repositories, renewAt: Number.POSITIVE_INFINITY };
    this.searches.delete(project);
    this.searches.set(project, search);
    for (const old of [...this.searches.keys()].slice(0, -MAX_REMEMBERED_PROJECTS)) this.searches.delete(old);
    return search;
  }
}
