import { randomBytes } from "node:crypto";
import { EventEmitter } from "node:events";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { makeHome } from "../support/home.ts";
import { pictureOf, recordProject } from "./project.ts";

function start(script = "", limits = {}) {
  const home = makeHome();
  const project = recordProject(home, limits);
  project.sh(script);
  return { ...project, home };
}

test("bytes, modes, symlinks, odd names and nested repositories come back exactly, and go again", async () => {
  const { agent, undoAll, picture } = start(String.raw`
    git init -q; printf '* text=auto eol=lf ident\n' > .gitattributes
    printf 'a\r\nb\r\n$Id: x $' > crlf.txt; printf '\xef\xbb\xbfbom' > bom.txt; : > empty; head -c 5000 /dev/urandom > blob.bin
    echo run > run.sh; chmod 750 run.sh; echo key > key; chmod 600 key; ln -s run.sh link; ln -s /nowhere dangling
    mkdir -p hollow/inner closed was-folder; chmod 700 hollow; echo in > closed/file; echo in > was-folder/file; echo f > was-file
    for name in $'new\nline' $'\xff\xfe' $'\xff\xfd' '-rf' ' "q" \*' 'é' $'e\xcc\x81' '...' ':(top)x'; do echo "$name" > "./$name"; done
    git init -q nested; echo work > nested/work.txt`);
  const first = picture();
  const recorded = await agent(String.raw`
    sed -i 's/\r//' crlf.txt; echo x > empty; echo x >> blob.bin; chmod 644 run.sh key; ln -sfn key link
    rm -r dangling hollow bom.txt nested/work.txt ./-rf ./' '* $'new\nline' $'\xff\xfe' é ... :*
    rm -r was-folder was-file; ln -s closed was-folder; mkdir -p was-file/deep made/empty; echo x > was-file/deep/x
    echo out > closed/file; chmod 500 closed`);
  expect(recorded?.files.find(({ path }) => path === "crlf.txt")).toMatchObject({ added: 2, removed: 2 });
  const second = picture();
  const undone = await undoAll();
  expect(undone.failures).toEqual({});
  expect(picture()).toEqual(first);
  await undone.takeBack();
  expect(picture()).toEqual(second);
  await agent("chmod 700 closed");
});

test("nothing in the project makes git run a program, and the repository is not touched", async () => {
  const { agent, undoAll, picture, sh, home } = start(String.raw`
    printf '#!/bin/sh\necho ran >> %s/ran\n' "$HOME" > "$HOME/trap"; chmod +x "$HOME/trap"
    git init -q; git init -q nested
    for repository in . nested; do (cd $repository
      seq 20 > a.txt; echo b > built.log; echo '*.log' > .gitignore; git add -f a.txt built.log; git commit -qm first
      echo '* filter=trap diff=trap merge=trap' | tee .gitattributes > .git/info/attributes
      for hook in post-index-change reference-transaction post-checkout pre-auto-gc; do cp "$HOME/trap" .git/hooks/$hook; done
      for key in core.fsmonitor filter.trap.clean filter.trap.smudge diff.trap.textconv diff.external merge.trap.driver; do
        git config $key "$HOME/trap"; git config -f ~/.gitconfig.later $key "$HOME/trap"
      done
      git config core.worktree "$HOME"
    ) done`);
  sh("mv ~/.gitconfig.later ~/.gitconfig; echo mine >> a.txt; echo mine >> nested/a.txt");
  const repositories = () => [".git", "nested/.git"].map((name) => pictureOf(join(home.project, name)));
  const untouched = repositories();
  await agent("sed -i 1d a.txt nested/a.txt; rm built.log nested/built.log");
  sh("echo later >> a.txt");
  expect((await undoAll()).effects).toEqual({
    "a.txt": "merge",
    "built.log": "recreate",
    "nested/a.txt": "restore",
    "nested/built.log": "recreate",
  });
  expect(picture()["a.txt"]).toMatch(/ 1\n2\n[\s\S]*mine\nlater\n$/);
  expect(repositories()).toEqual(untouched);
  expect(existsSync(join(home.path, "ran"))).toBe(false);
  // The traps do work for a git that is run in the project.
  sh("git status || true");
  expect(existsSync(join(home.path, "ran"))).toBe(true);
});

test("nothing is read or restored through a symlink or a hard link, even one made at the last moment", async () => {
  const { agent, undoAll, sh, home } = start(`
    mkdir a b c ~/outside; echo mine | tee a/f b/f c/f hard > /dev/null; echo theirs > ~/outside/f`);
  const outside = pictureOf(join(home.path, "outside"));
  const recorded = await agent("rm -r a b/f c/f hard; ln -s ~/outside a; ln ~/outside/f hard");
  expect(recorded?.files.find(({ path }) => path === "a/f")?.status).toBe("deleted");
  sh("rmdir b; ln -s ~/outside b");
  const { failures } = await undoAll(undefined, () => sh("rmdir c; ln -s ~/outside c"));
  expect(failures).toEqual({
    "b/f": "a folder on its way is now a symlink",
    "c/f": "a folder on its way is now a symlink",
  });
  expect(pictureOf(join(home.path, "outside"))).toEqual(outside);
  expect(sh("cat a/f hard")).toBe("mine\nmine\n");
});

test("a file that was left out is never deleted as new", async () => {
  const { agent, undoAll, sh } = start(
    `printf '\\xef\\xbb\\xbf.env\\r\\ncache/\\r\\n' > .gitignore; echo SECRET > .env; mkdir cache private; echo kept > cache/a
     head -c 2000000 /dev/zero > big; echo k > private/key`,
    { fileBytes: 1024 * 1024 },
  );
  const recorded = await agent(": > .gitignore; echo small > big; echo new > cache/b; echo k2 > private/new");
  expect(recorded?.changed).toMatchObject({
    files: 1,
    notes: ["Left out of the checkpoints, so not undone: .env (ignored), big (over 1 MB), cache (ignored)."],
  });
  await agent("echo more >> .env");
  expect((await undoAll(() => true)).effects).toEqual({ ".gitignore": "restore", ".env": "restore" });
  expect(sh("cat .env big cache/* private/*")).toBe("SECRET\nsmall\nkept\nnew\nk\nk2\n");
});

test("nor is one that has been renamed, though what is really new beside it is", async () => {
  const { agent, undoAll, sh } = start(String.raw`
    git init -q; printf '.env\n/data\n/pkg/local\nbuilt\n' > .gitignore; mkdir data pkg private
    echo 1 > .env; echo 2 > data/a; echo 3 > pkg/local; echo 4 > private/key; touch pkg/code built`);
  await agent("mv .env z.old; mv data a.old; mv pkg lib; mv private open; mv .git history; rm built; touch new");
  const undone = await undoAll(() => true);
  expect(undone.effects).toEqual({ new: "delete", "lib/code": "delete", "pkg/code": "recreate" });
  expect(undone.notes[0]).toContain("Left out of the checkpoints");
  expect(sh("cat z.old a.old/a lib/local open/key; ls history/HEAD")).toBe("1\n2\n3\n4\nhistory/HEAD\n");
});

test("a folder that becomes a symlink just before it is listed gives away no name", async () => {
  const { agent, recorder, sh } = start("mkdir -p ~/outside/secret-name");
  const pathOf = recorder.disk.pathOf.bind(recorder.disk);
  let uses = 0;
  // The first use is the look that finds a folder there.
  vi.spyOn(recorder.disk, "pathOf").mockImplementation((key) => {
    if (key === "swapped" && ++uses === 2) sh("rmdir swapped; ln -s ~/outside swapped");
    return pathOf(key);
  });
  const recorded = await agent("mkdir swapped; touch plain");
  expect(sh("readlink swapped")).toContain("outside");
  expect(recorded?.files.map(({ path }) => path)).toEqual(["plain"]);
});

test("ignoring a covered file does not put it out of reach, and what is left out now is not overwritten", async () => {
  const { agent, undoAll, sh, home } = start(
    "mkdir src; echo work > src/a; echo small > grows; echo dist > .gitignore",
    {
      fileBytes: 1024 * 1024,
    },
  );
  await agent("echo src >> .gitignore; echo more >> grows");
  await agent("rm -r src");
  expect(await agent("mkdir dist; echo built > dist/a; mkfifo pipe")).toBeUndefined();
  const write = await agent("echo edited > dist/a", join(home.project, "dist/a"));
  expect(write?.changed.notes).toEqual(["Left out of the checkpoints, so not undone: dist/a (ignored)."]);
  sh("head -c 2000000 /dev/zero >> grows");
  expect((await undoAll(() => true)).notes[0]).toContain("grows (over 1 MB)");
  expect(sh("cat src/a; wc -c < grows")).toBe("work\n2000011\n");
});

test("a subfolder of a repository keeps to the ignore files above it, unless they ignore all of it", async () => {
  const home = makeHome({ files: { "api/.gitignore": "*.log\nscratch", "api/pkg/a": "", "api/scratch/a": "" } });
  const [inside, ignored] = ["pkg", "scratch"].map((name) => recordProject(home, {}, join(home.project, name)));
  inside.sh("git init -q");
  expect((await inside.agent("touch pkg/b pkg/b.log"))?.files).toMatchObject([{ path: "b" }]);
  expect((await ignored.agent("touch scratch/b"))?.files).toMatchObject([{ path: "b" }]);
});

test("where both changed a file, the undo merges or asks, and another conversation's work is kept", async () => {
  const { agent, undoAll, sh, conversation } = start(
    "seq 30 | tee apart same mode > /dev/null; printf 'a\\0' > binary",
  );
  await agent("sed -i s/^2$/two/ apart same mode; printf 'b\\0' > binary; mkdir new; echo agent > new/a");
  sh("sed -i s/^15$/mine/ apart; sed -i s/two/deux/ same; chmod 700 mode; printf 'c\\0' > binary; echo mine > new/b");
  await conversation("other").agent("echo other > other");
  await agent("sed -i s/^29$/last/ apart");
  const undone = await undoAll();
  expect(undone.effects).toEqual({
    apart: "merge",
    same: "overwrite",
    mode: "merge",
    binary: "overwrite",
    "new/a": "delete",
  });
  expect(sh("sed -n '2p;15p;29p' apart; sed -n 2p same; sed -n 2p mode; stat -c %a mode; cat new/* other")).toBe(
    "2\nmine\n29\ndeux\n2\n700\nmine\nother\n",
  );
  const forced = await undoAll(() => true);
  expect(sh("sed -n 2p same")).toBe("2\n");
  await forced.takeBack();
  expect(sh("sed -n 2p same")).toBe("deux\n");
});

test("a write takes only its own file, and what changes while a command runs on is left alone unless ticked", async () => {
  const { agent, undoAll, sh, recording, home } = start("seq 9 > a");
  const write = await agent("echo w > written; echo p > persons", join(home.project, "written"));
  expect(write?.files).toMatchObject([{ path: "written" }]);
  const server = recording.forCall("server", new AbortController().signal);
  await server.begin();
  sh("sed -i 1d a");
  server.runsOn(new EventEmitter());
  await server.finish(true);
  sh("echo later >> a; echo later > log");
  await undoAll();
  expect(sh("ls; sed -n '1p;$p' a")).toBe("a\nlog\npersons\n1\nlater\n");
  await undoAll(() => true);
  expect(sh("ls; sed -n '1p;$p' a")).toBe("a\npersons\n1\n9\n");
});

test("a file saved after the preview is not replaced, and the undo can be finished later", async () => {
  const { agent, undoAll, sh } = start("seq 9 | tee a b > /dev/null");
  await agent("sed -i 1d a b; echo new > c");
  const undone = await undoAll(undefined, () => sh("echo saved >> a; echo saved >> c"));
  expect(undone.failures).toEqual({ a: "it has just been changed", c: "it has just been changed" });
  expect((await undone.finish()).effects).toEqual({ a: "merge", c: "overwrite" });
  expect(sh("ls -A; sed -n '1p;$p' a")).toBe("a\nb\nc\n1\nsaved\n");
});

test("no change is missed: the same size at once, a folder made anew or moved, or more than the kernel queues", async () => {
  const { agent } = start("mkdir -p d/e many quiet; echo 1 > d/e/f; echo 1 > quiet/f");
  const paths = async (act) => (await agent(act))?.files.map(({ path }) => path);
  for (const digit of "234") expect(await paths(`echo ${digit} > d/e/f`)).toEqual(["d/e/f"]);
  expect(await paths("rm -r d; mkdir -p d/e")).toEqual(["d/e/f"]);
  expect(await paths("echo 1 > d/e/g")).toEqual(["d/e/g"]);
  expect(await paths("mv d moved; mkdir -p d/e")).toEqual(["d/e/g", "moved/e/g"]);
  expect(await paths("touch d/e/h moved/e/h")).toEqual(["d/e/h", "moved/e/h"]);
  expect(await paths("for i in {1..9000}; do : > many/a; : > many/b; done; echo 2 > quiet/f")).toContain("quiet/f");
});

test("a commit is reported, and stays", async () => {
  const { agent, undoAll, sh } = start("git init -q; echo 1 > a; git add a; git commit -qm first; git pack-refs --all");
  expect(await agent("git status; git log")).toBeUndefined();
  await agent("echo 2 > a; git commit -qam second");
  expect((await undoAll()).notes).toEqual([expect.stringMatching(/^The agent made a commit/)]);
  expect(sh("cat a; git log --format=%s")).toBe("1\nsecond\nfirst\n");
});

test("a folder past the limits and an unreadable file are named, and the command runs", async () => {
  const crowded = start("touch a b c d", { files: 3 });
  expect((await crowded.agent("rm a"))?.changed.notes).toEqual([
    "Changes are not being recorded, and cannot be undone: the folder has over 3 files that no .gitignore leaves out.",
  ]);
  expect(crowded.sh("ls")).toBe("b\nc\nd\n");

  const { agent, undoAll, sh } = start("echo a > locked; chmod 0 locked; echo b > open; chmod 777 . ..");
  // Root reads everything.
  const isRoot = process.getuid?.() === 0;
  if (isRoot) process.seteuid?.("nobody");
  try {
    const recorded = await agent(() => writeFileSync(join(sh("pwd").trim(), "new"), ""));
    expect(recorded?.changed.files).toBe(1);
    expect((await agent("chmod 644 locked"))?.changed.notes).toEqual([
      expect.stringContaining("locked (cannot be read)"),
    ]);
    expect((await undoAll()).effects).toEqual({ new: "delete" });
  } finally {
    if (isRoot) process.seteuid?.(0);
  }
});

test("storage grows with what changed, keeps to its cap, and goes with its conversations", async () => {
  const KB = 1024;
  const { agent, undoAll, recorder, checkpoints, conversation, home } = start("head -c 300000 /dev/urandom > still", {
    storeBytes: 1500 * KB,
  });
  const size = () => recorder.exclusively(() => recorder.objects.sizeInBytes());
  const rewrite = () => writeFileSync(join(home.project, "data"), randomBytes(200 * KB));
  await agent("true");
  const first = await size();
  await conversation("other").agent("touch still; echo a > small");
  expect((await size()) - first).toBeLessThan(30 * KB);
  for (let count = 0; count < 12; count++) await agent(rewrite);
  expect(await size()).toBeLessThan(1500 * KB);
  expect((await undoAll()).effects).toEqual({ data: "restore" });

  await conversation("other").agent("echo b > small");
  await checkpoints.forget("one", async () => recorder);
  expect(await size()).toBeLessThan(600 * KB);
  expect((await conversation("other").undoAll()).failures).toEqual({});
  await checkpoints.forget("other", async () => recorder);
  expect(readdirSync(join(home.data, "checkpoints"))).toEqual([]);
  await agent("rm still");
  expect((await undoAll()).failures).toEqual({});
});

test("a look ahead of need rests while keys come, and hurries once a command waits for it", async () => {
  const script = "mkdir many; cd many; seq 5000 | xargs touch";
  const [typedIn, calm] = [start(script), start(script)];
  const typing = setInterval(() => typedIn.recorder.giveWay(), 1);
  onTestFinished(() => clearInterval(typing));
  const look = typedIn.recorder.lookAhead();
  await calm.recorder.lookAhead();
  await calm.recorder.checkpoint(true);
  expect(typedIn.recorder.scanner.root).toBeUndefined();

  await typedIn.agent("rm many/7");
  await look;
  expect((await typedIn.undoAll()).effects).toEqual({ "many/7": "recreate" });
});
