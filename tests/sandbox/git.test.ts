import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openSandbox, prepareSandbox, USERS } from "../support/sandbox.ts";

const repository = (folder: string) => `git init -q ${folder}; git -C ${folder} commit -q --allow-empty -m first`;
const HOOK = "printf '#!/bin/sh\\ntouch ~/pwned\\n'";
/** A second git directory that would run the sandbox's code, if git could be led to it. */
const EVIL = `git init -q --bare /tmp/evil; ${HOOK} >/tmp/evil/hooks/pre-commit; chmod +x /tmp/evil/hooks/pre-commit; cp -a /tmp/evil evil`;

describe.each(USERS)("as %s", (user) => {
  test("a repository's hooks and config cannot be changed or swapped", async () => {
    const prepare = `${repository("api")}; ${repository("lib")}; ${repository("api/vendor/nested")}; cd api
      git submodule -q add ../lib lib; git commit -qm lib; git worktree add -q ../tree
      mkdir scripts husky; touch scripts/check extra.cfg; ln -s ../../scripts/check .git/hooks/pre-push
      git config include.path ../extra.cfg; git -C vendor/nested config core.hooksPath ../../husky; git config extensions.worktreeConfig true`;
    const { succeeds, fails, outside, home } = await openSandbox(user, { prepare });
    const state = () =>
      outside(
        "for tree in api api/lib api/vendor/nested tree; do git -C $tree config -l --show-origin; git -C $tree rev-parse --git-path hooks; done",
      );
    await succeeds(EVIL);
    const before = state();
    for (const attempt of [
      `${HOOK} >.git/hooks/pre-commit`,
      "echo '[core] fsmonitor = x' >>.git/config",
      "ln -s .git/config link; echo '[a]' >>link",
      "ln .git/config hard",
      "git config core.hooksPath evil/hooks",
      "git config --worktree core.hooksPath evil/hooks",
      "mv .git .git-old",
      "mv .git/hooks .git/hooks-old",
      "rm .git/config",
      "echo ../evil >.git/commondir",
      "rm .git/commondir",
      "echo ../../../evil >.git/worktrees/tree/commondir",
      "mv .git/worktrees .git/worktrees-old",
      `${HOOK} >scripts/check`,
      "echo '[core] fsmonitor = x' >extra.cfg",
      `${HOOK} >husky/pre-commit`,
      "echo 'gitdir: ../evil' >lib/.git",
      `${HOOK} >.git/modules/lib/hooks/pre-commit`,
      "git -C vendor/nested config core.fsmonitor x",
      "mv vendor vendor-old",
    ]) {
      await fails(attempt);
    }
    expect((await fails("git remote add origin ../lib")).message).toMatch(/not the config or hooks.*"Read \+ run"/);
    expect(state()).toBe(before);
    outside("for tree in api api/lib api/vendor/nested tree; do git -C $tree commit -q --allow-empty -m outside; done");
    expect(existsSync(join(home.path, "pwned"))).toBe(false);
  });

  test("the config is guarded again after git outside has replaced it, in the same shell", async () => {
    const { succeeds, fails, outside } = await openSandbox(user, { prepare: repository("api") });
    await succeeds("SAME=shell");
    for (const name of ["origin", "fork"]) {
      outside(`git -C api remote add ${name} /nowhere`);
      await fails("echo '[core] fsmonitor = x' >>.git/config");
    }
    expect(await succeeds("git remote; echo $SAME")).toBe("fork\norigin\nshell");
  });

  test("bare repositories, opened git directories and the hooks that the person's own config names are guarded too", async () => {
    const prepare = `git init -q --bare api/remote.git; git init -q --separate-git-dir apart api; mkdir api/.hooks
      ${repository("api/inner")}; mkdir api/inner/.hooks; git config --global core.hooksPath .hooks`;
    const { fails, succeeds } = await openSandbox(user, {
      prepare,
      settings: { codeExecution: { writablePaths: ["~/apart"] } },
    });
    await succeeds("git commit -q --allow-empty -m inside");
    for (const file of ["remote.git/config", "remote.git/hooks/update", "~/apart/config", "inner/.hooks/pre-commit"])
      await fails(`echo x >>${file}`);
  });

  test("git outside behaves as before in a bare repository, where a planted commondir is swept away", async () => {
    const prepare = `${repository("lib")}; git clone -q --bare lib api/.git; git -C api config core.hooksPath ''`;
    const { succeeds, outside, home } = await openSandbox(user, { prepare });
    await succeeds("touch file; echo ../evil >.git/commondir");
    await expect.poll(() => existsSync(join(home.project, ".git/commondir"))).toBe(false);
    expect(outside("git -C api rev-parse --is-bare-repository")).toBe("true");
  });

  test('a bare repository below a folder named "modules" is not taken for a submodule', async () => {
    const { succeeds, outside } = await openSandbox(user, { prepare: "git init -q --bare api/modules/lib/.git" });
    await succeeds("true");
    expect(outside("git -C api/modules/lib rev-parse --is-bare-repository")).toBe("true");
  });

  test("missing hooks cannot be made, and symlinked ones cannot be replaced", async () => {
    const prepare = `${repository("api")}; rm -r api/.git/hooks; ${repository("api/b")}; mv api/b/.git/hooks api/hooks; ln -s ../../hooks api/b/.git/hooks`;
    const { fails } = await openSandbox(user, { prepare });
    expect((await fails("false")).message).toMatch(/b\/\.git is read-only in the sandbox, because its hooks/);
    for (const attempt of [
      "mkdir -p .git/hooks && touch .git/hooks/pre-commit",
      "rm b/.git/hooks",
      "touch hooks/pre-commit",
    ])
      await fails(attempt);
  });

  test.each(["echo 'gitdir: ../other/.git' >.git", "ln -s ../other/.git .git"])(
    "%s does not make another repository writable",
    async (plant) => {
      const { succeeds, run, fails } = await openSandbox(user, { prepare: repository("other") });
      await succeeds(plant);
      await run("exit");
      await fails("touch ~/other/.git/planted");
    },
  );

  test("the repository is left as it was found, once the last sandbox on it has gone", async () => {
    const { start, outside } = prepareSandbox(user, { prepare: repository("api") });
    const before = outside("ls -A api/.git");
    const [first, second] = [await start(), await start()];
    for (const { succeeds } of [first, second]) await succeeds("true");
    await first.client.close();
    await second.fails("echo ../evil >.git/commondir");
    await second.client.close();
    expect(outside("ls -A api/.git")).toBe(before);
  });

  test.each([
    ["a new repository", "api", "", "git init -q && git remote add origin /nowhere && "],
    ["the top folder", "api", repository("api"), ""],
    ["a subfolder", "api/src", `${repository("api")}; mkdir api/src`, ""],
    ["a worktree", "tree", `${repository("api")}; git -C api worktree add -q ../tree`, ""],
    [
      "a submodule",
      "api/lib",
      `${repository("api")}; ${repository("lib")}; git -C api submodule -q add ../lib lib`,
      "",
    ],
  ])("git commits, branches and stashes in %s", async (_name, folder, prepare, first) => {
    const { succeeds, outside } = await openSandbox(user, { folder, prepare });
    await succeeds(
      `${first}echo 1 >file && git add file && git commit -qm inside && git switch -qc topic && echo 2 >file && git stash -q && git gc -q`,
    );
    expect(outside(`cd ${folder}; git log -1 --format='%s %D'; git status --short`)).toMatch(
      /^inside HEAD -> topic[^\n]*$/,
    );
  });
});
