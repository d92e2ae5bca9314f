import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openSandbox, USERS } from "../support/sandbox.ts";

const repository = (folder: string) => `git init -q ${folder}; git -C ${folder} commit -q --allow-empty -m first`;
/** More than bubblewrap could take: five mounts each, of three arguments, against its 9,000. */
const MANY = 650;
const MANY_REPOSITORIES = `git init -q --template= model; mkdir api/all; for n in $(seq ${MANY}); do cp -r model api/all/r$n; done`;

describe.each(USERS)("as %s", (user) => {
  test("a repository is guarded however wide the project, however deep it lies, and whatever its folder is called", async () => {
    const trees = ["libs/r", "a/b/c/d/e/f/g/h/i/j/k", "target", ".venv/src/tool", "node_modules/pkg"];
    const prepare = `cd api; mkdir data; (cd data; seq 5100 | xargs mkdir); for tree in ${trees.join(" ")}; do git init -q $tree; done`;
    const { run, fails } = await openSandbox(user, { prepare });
    expect((await run("true")).message).toBeUndefined();
    for (const tree of trees) {
      await fails(`touch ${tree}/.git/hooks/post-commit`);
      await fails(`git -C ${tree} config core.fsmonitor x`);
    }
  });

  test(`each of ${MANY} repositories is guarded before the shell runs anything, and can still be worked in`, async () => {
    const far = "z/y/far away";
    const prepare = `${MANY_REPOSITORIES}; ${repository(`'api/${far}'`)}; echo secret >'api/${far}/kubeconfig'
      echo 'export KUBECONFIG=~/"api/${far}/kubeconfig"; [ -z "$TANDEM_ROLE$__tandem_mailbox" ] || { touch ~/api/started ~/"api/${far}/.git/hooks/early"; } 2>/dev/null' >>.bashrc`;
    const { run, succeeds, fails, outside, call, home } = await openSandbox(user, { prepare });
    const hooks = join(home.project, far, ".git/hooks");
    const background = { command: `touch '${hooks}/beside'`, background: true, wait_seconds: 30 };
    expect(await call("shell_execute", background)).toMatchObject({ exit_code: 1 });
    expect([existsSync(join(home.project, "started")), existsSync(join(hooks, "early"))]).toEqual([true, false]);

    const count = `n=0; for file in all/*/.git/{hooks,config,commondir}; do [ -e $file ] && [ ! -w $file ] && n=$((n+1)); done; echo $n`;
    expect(await succeeds(count)).toBe(String(3 * MANY));
    for (const folder of ["z", "z/y", far, `${far}/.git`]) await fails(`mv '${folder}' '${folder}-old'`);
    expect(await succeeds(`cd '${far}' && cat kubeconfig && git commit -q --allow-empty -m inside`)).toBe("");
    outside(`git -C 'api/${far}' remote add origin /nowhere`);
    await fails("echo '[core] fsmonitor = x' >>.git/config");

    // The next shell starts in that folder, and must not find itself underneath the guard.
    await succeeds("cd .git/hooks");
    await run("exit");
    expect(await fails("touch here")).toMatchObject({ cwd: hooks });
    await succeeds("for folder in /proc/[0-9]*/cwd; do touch $folder/here 2>/dev/null; done; [ ! -e here ]");
  }, 240_000);

  test("what a config names is guarded for every worktree, behind any include, and with all that lies in it", async () => {
    const prepare = `${repository("api")}; ${repository("lib")}; cd api; git worktree add -q trees/one; git worktree add -q ../two
      git -C ../two submodule -q add ../lib lib
      mkdir -p {.,trees/one}/.hooks work-hooks shared/lib; git config core.hooksPath .hooks
      printf '[core]\\nhooksPath = %s\\n' $PWD/work-hooks >~/work.cfg; git config --global 'includeIf.gitdir:~/api/.path' ~/work.cfg
      touch shared/lib/check; ln -s ../../shared/lib/check .git/hooks/pre-push
      ${repository("b")}; git -C b config core.hooksPath ../shared`;
    const { fails } = await openSandbox(user, { prepare });
    for (const folder of [
      ".hooks",
      "trees/one/.hooks",
      "work-hooks",
      "shared/lib",
      ".git/worktrees/two/modules/lib/hooks",
    ])
      expect((await fails(`touch ${folder}/pre-commit`)).output).toMatch(/Read-only/);
  });
});

// Only root can make another user's folder, and only root's search gets into one.
if (process.getuid?.() === 0)
  test("as root, a repository in another user's private folder does not keep the shell from starting", async () => {
    const prepare = "cd api; git init -q; git init -q theirs/r; chown -R 65534:65534 theirs; chmod 700 theirs";
    const { succeeds, fails } = await openSandbox("root", { prepare });
    await succeeds("true");
    for (const tree of [".", "theirs/r"]) await fails(`touch ${tree}/.git/hooks/post-commit`);
  });
