import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { describeGaps } from "../../src/sandbox/git/guards.ts";
import { SURVEY_LIMITS } from "../../src/sandbox/git/survey.ts";
import { planPolicy } from "../../src/sandbox/policy/policy.ts";
import { openTandem, textOf } from "../support/browser.ts";
import { type Home, makeHome } from "../support/home.ts";
import { run, say } from "../support/models/server.ts";
import { openSandbox, prepareSandbox } from "../support/sandbox.ts";

const inProject = (home: Home, script: string) =>
  execFileSync("bash", ["-ec", script], { cwd: home.project, env: home.env });

test.each([
  ["a .git that is a symlink", "git init -q real; mkdir b; ln -s ../real/.git b/.git", /symlinks.*api\/b\/\.git\./],
  [
    "a hooks folder that is yet to be made",
    "git init -q; git config core.hooksPath .husky",
    /not exist yet: \S+\.husky\./,
  ],
  [
    "an include that is yet to be made",
    "git init -q; git config include.path ../my.cfg",
    /not exist yet: \S+my\.cfg\./,
  ],
  [
    "a hooks folder behind a symlink",
    "git init -q; mkdir real; ln -s real link; git config core.hooksPath link",
    /symlinks.*api\/link\./,
  ],
  ["hooks in the working tree itself", "git init -q; git config core.hooksPath .", /hooks folder at once: \S+api\./],
  ["a config that git cannot read", "git init -q; echo '[include' >>.git/config", /could not read them: \S+config\./],
  ["a folder whose name is not UTF-8", "git init -q $'caf\\xe9'", /could not be read: \S+caf\ufffd\./],
  ["a folder that cannot be read", "git init -q shut/r; chmod 0 shut", /could not be read: \S+shut\./],
  ["a git directory that cannot be read", "git init -q r; chmod 0 r/.git", /could not be read: \S+r\/\.git\./],
])("the agent is told once of %s", async (_name, script, told) => {
  const { run, outside } = await openSandbox("an ordinary user", { prepare: `cd api; ${script}` });
  onTestFinished(() => void outside("chmod -R u+rwx api; rm -r api/caf* 2>/dev/null || :"));
  const { message } = await run("true");
  expect(message).toMatch(/^Git's hooks and config are not guarded/);
  expect(message).toMatch(told);
  expect((await run("true")).message).toBeUndefined();
});

test("nothing is said where every guard holds", async () => {
  const prepare = `mkdir ~/hooks; ln -s hooks ~/linked; git config --global core.hooksPath ~/linked; git config --global include.path ~/none
    cd api; git init -q; touch check; ln -s ../../check .git/hooks/pre-push; git init -q b; git -C b config core.hooksPath ''`;
  const { run } = await openSandbox("an ordinary user", { prepare });
  expect((await run("true")).message).toBeUndefined();
});

test("the repositories that a limit leaves out are named, and the nearest keep their guards", async () => {
  const home = makeHome();
  inProject(home, "for tree in . near deep/{1..5}; do git init -q $tree; done");
  const request = { folder: home.project, wasReal: true, network: true, readablePaths: [], writablePaths: [] };
  const plan = async (limits: object) => {
    const { guarded, gaps } = await planPolicy(
      { ...request, env: home.env, ownFolders: [home.data], cachesFolder: join(home.data, "caches") },
      { ...SURVEY_LIMITS, ...limits },
    );
    const hooks = guarded.flatMap(({ path }) => (path.endsWith("/hooks") ? path.replace(home.project, "~") : []));
    return { hooks, told: describeGaps(gaps)?.replaceAll(home.project, "~") };
  };
  expect(await plan({ repositories: 2 })).toEqual({
    hooks: ["~/.git/hooks", "~/near/.git/hooks"],
    told: expect.stringMatching(/beyond the limit on their number: (~\/deep\/\d,? ){3}and 2 more\./),
  });
  expect(await plan({ searchMs: 0 })).toEqual({
    hooks: ["~/.git/hooks"],
    told: expect.stringContaining("did not reach in time: ~."),
  });
});

test("guards that the system will not mount are named, and the shell starts with the others", async () => {
  const prepare = "git init -q model; for n in $(seq 100); do cp -r model api/r$n; done; git init -q api/z/far";
  const prepared = prepareSandbox("root", { prepare });
  // Only Tandem's own view of the machine loses nsenter.
  const without = [
    "unshare",
    "--map-root-user",
    "--mount",
    "sh",
    "-c",
    'mount --bind /dev/null /usr/bin/nsenter && exec "$@"',
    "sh",
  ];
  const { run, fails } = await prepared.start(without);
  expect((await run("true")).message).toMatch(/would not make read-only: \S+, \S+, \S+ and \d+ more\./);
  await fails("touch r1/.git/hooks/post-commit");
});

test("the label says that a guard is missing, and its hover says which", async () => {
  const { page, home, model, agentTab, transcript, ask } = await openTandem({ settings: {} });
  inProject(home, "git init -q; git config core.hooksPath .husky");
  model.play(run("true"), say("Over."));
  await ask("go");
  await textOf(transcript).toMatch(/Over\.$/);
  await page.getByRole("button", { name: "Show in terminal" }).click();
  await textOf(agentTab).toBe("Agent idle sandboxed · guard missing");
  await agentTab.getByText("guard missing").hover();
  await textOf(page.getByRole("tooltip")).toMatch(/not guarded .*api\/\.husky/);
});
