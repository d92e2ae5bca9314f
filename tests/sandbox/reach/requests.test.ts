import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { listReach } from "../../../src/dock/agent-shells/reach-list.ts";
import { finished, matching, openDock } from "../../support/dock.ts";
import type { Shell } from "../../support/home.ts";
import { greeter } from "../../support/sandbox.ts";

function open(script: string, shell: Shell = "bash", codeExecution = {}) {
  const dock = openDock(shell, { settings: { codeExecution: { sandbox: true, ...codeExecution } } });
  const outside = (text: string) =>
    execFileSync("bash", ["-ec", text], { cwd: dock.home.path, env: dock.home.env, encoding: "utf8" }).trim();
  outside(script);
  // The host is this process, and reads "~" as its own home.
  vi.stubEnv("HOME", dock.home.path);
  onTestFinished(() => void vi.unstubAllEnvs());
  const request = (path: string, access = "write") =>
    dock.call("sandbox_request", { path, access, reason: "To build." });
  /** Resolves to the card that was shown, and the agent's answer. */
  const allow = async (path: string, access = "write", choice = "conversation") => {
    const asking = request(path, access);
    const card = await dock.card();
    dock.access.approvals.answer(card.id, true, { choice });
    return { card, result: await asking };
  };
  const status = async (tool: string, path: string) =>
    (await dock.call(tool, { path, ...(tool === "file_write" && { content: "x" }) })).status;
  return { ...dock, outside, request, allow, status, reach: () => listReach(dock.dock.shells, dock.conversation) };
}

test.each(["bash", "zsh"] as const)(
  "a granted repository opens in the running %s, guarded, even from inside it",
  async (shell) => {
    const { run, allow, outside, status } = open("git init -q code/lib", shell);
    expect(await run("plain=1; cd ../code/lib; touch a")).toMatchObject({
      exit_code: 1,
      message: matching(/sandbox_request/),
    });
    expect(await status("file_write", "../code/lib/b")).toBe("refused");
    const { card, result } = await allow("../code/lib");
    expect(card).toMatchObject({
      text: matching(/^\/.*\/code\/lib$/),
      purpose: "To build.",
      warning: matching(/run later/),
    });
    expect(result).toMatchObject({ status: "ok", message: expect.not.stringMatching(/new shell/) });
    expect(await run("touch a && echo $plain ${OLDPWD##*/}")).toMatchObject(finished("1 api"));
    expect(await status("file_write", "../code/lib/b")).toBe("ok");
    outside("git -C code/lib config user.name Rewritten");
    for (const attempt of ["touch .git/hooks/pre-commit", "touch .git/config", "mv .git aside", "touch ../beside"])
      expect(await run(attempt), attempt).toMatchObject({ exit_code: 1 });
    expect(await status("file_write", "../code/lib/.git/hooks/pre-commit")).toBe("refused");
  },
);

test("a private path's card says what it holds, and it opens no more than it shows", async () => {
  const { run, allow, status, outside } = open(`mkdir -p .aws .config/gh dots/kube .ssh; ln -s dots/kube .kube
    for file in .aws/config .aws/credentials .config/gh/hosts.yml .kube/config .ssh/key; do echo $file >$file; done`);
  await run("plain=1");
  expect((await allow("~/.aws/config", "read")).card.warning).toMatch(/private.*cloud accounts/);
  expect((await allow("~/.config/gh", "read")).card.warning).toMatch(/private.*GitHub/);
  expect(await run("cat ~/.aws/config ~/.config/gh/*; echo $plain")).toMatchObject(
    finished(".aws/config\n.config/gh/hosts.yml\n1"),
  );
  expect((await allow("~/.kube", "read")).card).toMatchObject({
    text: matching(/dots\/kube$/),
    warning: matching(/Kubernetes/),
  });
  expect(await run("cat ~/.kube/config ~/.aws/config ~/.config/gh/*")).toMatchObject({ exit_code: 0 });
  for (const attempt of ["cat ~/.aws/credentials", "cat ~/.ssh/key", "touch ~/.aws/config", "touch ~/.config/gh/new"])
    expect(await run(attempt), attempt).toMatchObject({ exit_code: 1 });
  expect([await status("file_read", "~/.aws/config"), await status("file_write", "~/.aws/config")]).toEqual([
    "ok",
    "refused",
  ]);
  expect(await status("file_read", "~/.aws/credentials")).toBe("refused");
  expect(outside("cat .aws/config")).toBe(".aws/config");
});

test("a private path inside the project, opened to read, is not opened to write", async () => {
  const { run, allow, status, outside } =
    open(`mkdir -p api/dots/{aws,kube}; ln -s api/dots/aws .aws; ln -s api/dots/kube .kube
    echo one >.aws/config; echo two >.kube/config; echo three >.kube/other`);
  await run("true");
  for (const path of ["~/.aws", "~/.kube/config"]) expect((await allow(path, "read")).result.status, path).toBe("ok");
  for (const shell of ["running", "new"]) {
    expect(await run("cat dots/*/*"), shell).toMatchObject(finished("one\ntwo"));
    for (const attempt of [
      "echo x >dots/aws/config",
      "touch dots/aws/new",
      "echo x >dots/kube/config",
      "mv dots aside",
    ])
      expect(await run(attempt), `${shell}: ${attempt}`).toMatchObject({ exit_code: 1 });
    await run("exit");
  }
  expect([await status("file_read", "dots/aws/config"), await status("file_write", "dots/aws/new")]).toEqual([
    "ok",
    "refused",
  ]);
  expect(outside("cat .aws/* .kube/config")).toBe("one\ntwo");
  await allow("~/.aws");
  expect(await run("echo four >dots/aws/new; cat dots/aws/new")).toMatchObject(finished("four"));
});

test("the home, Tandem's data, git's guarded files and symlinks to them are refused without a card", async () => {
  const { request, access, home } =
    open(`git init -q api; git init -q lib; git -C api config core.hooksPath ../hooks; mkdir hooks; touch .gitconfig
    ln -s ~ api/home; ln -s ~/app api/data; ln -s ~/lib/.git/hooks api/their-hooks; ln -s ~/api/.git/config api/config`);
  await greeter(join(home.path, "service.sock"));
  let cards = 0;
  access.approvals.on("change", () => cards++);
  const causes = {
    "home folder": ["~", "/", "~/", "home", "~/api/.."],
    "Tandem's own": ["~/app", "data", "data/settings.json"],
    "git's hooks": [
      ".git/hooks",
      ".git/hooks/new",
      ".git/config",
      "config",
      "their-hooks",
      "~/lib/.git/config",
      "~/hooks",
    ],
    "system folder": ["/etc", "/proc/1"],
    "does not exist": ["~/missing"],
    "a socket": ["~/service.sock"],
  };
  for (const [cause, paths] of Object.entries(causes))
    for (const path of paths)
      for (const use of ["read", "write"])
        expect(await request(path, use), `${use} ${path}`).toMatchObject({
          status: "refused",
          message: expect.stringContaining(cause),
        });
  expect(await request("~/.gitconfig")).toMatchObject({ status: "refused" });
  expect(await request("a\0b")).toMatchObject({ status: "refused", message: matching(/NUL/) });
  expect(await request(".")).toMatchObject({ status: "ok", message: matching(/already/) });
  expect(cards).toBe(0);
});

test("a grant holds for whom it names, and not once denied, turned into a symlink or unreadable", async () => {
  const { allow, request, card, access, dock, conversation, outside, status, reach, home } = open(
    "mkdir one two three other .ssh",
  );
  const asking = request("~/three");
  access.approvals.answer((await card()).id, false, { reason: "Use the copy." });
  expect(await asking).toMatchObject({ status: "denied", message: matching(/Use the copy/) });
  await allow("~/one");
  await allow("~/two", "write", "project");
  const writableFor = (id: string, folder: string) => dock.shells.extraPathsFor({ id, folder }).writablePaths;
  const [one, two] = [join(home.path, "one"), join(home.path, "two")];
  expect(writableFor(conversation.id, home.project)).toEqual([one, two]);
  expect(writableFor("another", home.project)).toEqual([two]);
  expect(writableFor("another", join(home.path, "other"))).toEqual([]);

  outside("rmdir one; ln -s .ssh one");
  expect([await status("file_write", "~/one/key"), await status("file_write", "~/two/a")]).toEqual(["refused", "ok"]);
  outside("echo '[{' >app/permissions/granted-paths.json");
  expect(await status("file_write", "~/two/b")).toBe("refused");
  expect(reach()).toMatchObject({ granted: [], problem: matching(/granted-paths.json cannot be read/) });
});

test("a folder above the project takes a new shell, and the old one's jobs run on", async () => {
  const { run, allow, conversation, home, dock } = open("mkdir -p code/{app,lib}");
  conversation.folder = join(home.path, "code/app");
  await run("export KEPT=1; sleep 600 &");
  expect((await allow("..")).result.message).toMatch(/new shell/);
  expect(await run("touch ../lib/a && echo $KEPT")).toMatchObject(finished("1"));
  expect(dock.shells.background.all.map(({ terminal }) => terminal.commandsRunning)).toEqual([["sleep 600"]]);
});

test("a grant made in another conversation leaves a running program open to input", async () => {
  const { dock, home, begin, call, run } = open("mkdir lib");
  await begin("echo ready; read answer", "ready");
  const holders = { conversation: "another", project: home.project };
  dock.shells.grants.add({ path: join(home.path, "lib"), access: "write" }, "project", holders);
  expect(await call("terminal_send", { text: "yes", keys: ["Enter"], wait_seconds: 30 })).toMatchObject({
    exit_code: 0,
  });
  expect(await run("touch ../lib/a && echo $answer")).toMatchObject(finished("yes"));
});

test("the file tools follow the settings' extra paths, but for the credentials in them", async () => {
  const paths = { sandbox: false, readablePaths: ["~/docs", "~/.config", "~/app"], writablePaths: ["~/out", "~"] };
  const { status, call, home } = open(
    "mkdir -p docs out .config/gh; touch docs/a .config/gh/hosts.yml notes; ln -s ../notes out/link",
    "bash",
    paths,
  );
  expect([await status("file_read", "~/docs/a"), await status("file_write", "~/out/new/a")]).toEqual(["ok", "ok"]);
  for (const path of ["~/.config/gh/hosts.yml", "~/app/settings.json", "~/notes", "~/out/link"])
    expect(await status("file_read", path), path).toBe("refused");
  for (const name of ["gh/hosts.yml", "tool/settings"]) home.write(`.config/${name}`, "needle");
  expect((await call("file_search", { pattern: "needle", path: "~/.config" })).text).toMatch(
    /^[^\n]*tool\/settings[^\n]*needle\s*$/,
  );
  for (const path of ["~/docs/a", "~/new", "~/out/link"])
    expect(await status("file_write", path), path).toBe("refused");
});
