// The thread that `surveyRepositories` starts. It answers once.
import { parentPort, workerData } from "node:worker_threads";
import { GitConfigs } from "./config.ts";
import { guardRepository } from "./guards.ts";
import { findRepositories, gitDirectoryOf, isGitDirectory, submodulesOf } from "./repositories.ts";
import type { Survey, SurveyRequest } from "./survey.ts";

const { folders, env, limits } = workerData as SurveyRequest;
const { trees, gaps } = findRepositories(folders, performance.now() + limits.searchMs);

const repositories = new Set([...folders, ...trees]);
const directories = new Set([
  ...[...repositories].flatMap((folder) => gitDirectoryOf(folder)?.directory ?? []),
  ...trees.filter(isGitDirectory),
]);
// Those that are checked out have been found by their working trees.
for (const submodule of [...directories].flatMap(submodulesOf))
  if (!directories.has(submodule)) repositories.add(submodule);

const deadline = performance.now() + limits.searchMs;
const configs = new GitConfigs(env);
const guards = new Map<string, Survey["guarded"][number]>();
for (const [index, repository] of [...repositories].entries()) {
  const isNested = index >= folders.length;
  if (isNested && index >= limits.repositories) gaps.push({ path: repository, cause: "surplus" });
  else if (isNested && performance.now() > deadline) gaps.push({ path: repository, cause: "unsearched" });
  else {
    const found = await guardRepository(repository, configs);
    for (const guard of found.guarded) guards.set(guard.path, { ...guard, repository, ...guards.get(guard.path) });
    gaps.push(...found.gaps);
  }
}
parentPort?.postMessage({ guarded: [...guards.values()], gaps } satisfies Survey);
