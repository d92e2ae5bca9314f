import { execFile } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, realpathSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import which from "which";
import { doMainJob } from "../browser/chat/main-job.ts";
import { openReleasedHome } from "../host/released-home.ts";
import { startApp, tandem } from "../support/app.ts";
import { drive, openPage } from "../support/browser.ts";
import { type Home, makeHome } from "../support/home.ts";
import { run, say, startModelServer } from "../support/models/server.ts";

const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));
const NOT_SOURCE = /^(\.git|node_modules|dist|\.bench)$/;
/** All that is on the PATH during an install: no compiler, make or Python. Git's own scripts need the last few. */
const INSTALL_TOOLS = ["node", "npm", "sh", "git", "basename", "sed", "uname"];

/** npm keeps its own configuration and cache here: fetching packages is set-up, as for the checkout itself. */
async function runTool(home: Home, cwd: string, program: string, ...args: string[]) {
  const outer = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_)|npm_config_.*prefix|NODE_ENV)/.test(name),
  );
  const env = { ...Object.fromEntries(outer), PATH: join(home.path, "tools") };
  return (await promisify(execFile)(program, args, { cwd, env })).stdout.trim();
}

async function packTarball(home: Home) {
  const name = await runTool(home, CHECKOUT, "npm", "pack", "--silent", "--pack-destination", home.path);
  return join(home.path, name);
}

/** A repository of the files as they are now, committed or not. */
async function makeGitUrl(home: Home) {
  const repository = join(home.path, "repository");
  cpSync(CHECKOUT, repository, { recursive: true, filter: (path) => !NOT_SOURCE.test(relative(CHECKOUT, path)) });
  const identity = ["-c", "user.name=T", "-c", "user.email=t@example.org", "-c", "commit.gpgSign=false"];
  for (const args of [["init"], ["add", "."], [...identity, "commit", "-m", "Tandem"]])
    await runTool(home, repository, "git", ...args);
  return `git+${pathToFileURL(repository)}`;
}

test.each([
  ["a tarball", packTarball],
  ["a git URL", makeGitUrl],
])(
  "installed from %s with no compiler, it does the main job and opens a home of the first release",
  { timeout: 600_000 },
  async (_, make) => {
    const model = await startModelServer();
    // With a rule, no command runs unless the shell grammar has been installed too.
    const settings = { codeExecution: { rules: { deny: ["rm"] } } };
    const home = makeHome({ env: model.env.openai, settings, files: { "api/notes.txt": "from the project" } });
    mkdirSync(join(home.path, "tools"));
    for (const tool of INSTALL_TOOLS) symlinkSync(which.sync(tool), join(home.path, "tools", tool));
    const prefix = join(home.path, "installed");
    await runTool(
      home,
      home.path,
      "npm",
      "install",
      "--global",
      "--prefix",
      prefix,
      "--prefer-offline",
      "--install-links",
      "--loglevel=error",
      await make(home),
    );

    const installed = { ...home, command: [join(prefix, "bin/tandem")] };
    const folder = join(prefix, "lib/node_modules/tandem");
    expect(realpathSync(installed.command[0])).toBe(join(folder, "dist/cli.js"));
    expect(readdirSync(folder).sort()).toEqual(["README.md", "dist", "docs", "node_modules", "package.json"]);
    const notices = (part: string) => readFileSync(join(folder, "dist", part, "licences.md"), "utf8");
    expect(notices("host")).toMatch(/^## sirv .*\n\nMIT © [\s\S]*^## ws .*\n\nCopyright/m);
    expect(notices("ui")).toMatch(/^## @fontsource-variable\/inter [\s\S]*OPEN FONT LICENSE[\s\S]*^## react /m);
    expect(await tandem(installed, "doctor")).toMatchObject({ code: 0, stdout: expect.stringMatching(/No faults\.$/) });

    const window = drive(await openPage((await startApp(installed)).link));
    await window.startShell();
    await window.enter("export WHO=person");
    await expect.poll(window.screen).toMatch(/WHO=person\n\$$/);
    model.play(run('echo "$WHO $(cat notes.txt)"; (exit 3)'), say("It exited with 3."));
    await window.ask("Read the notes");
    await window.transcript.getByText("It exited with 3.").waitFor();
    expect(model.lastResult()).toMatch(/exit_code: 3[\s\S]*\nperson from the project\n/);
    await expect.poll(window.screen).toContain("\nperson from the project\n");
    expect(await window.dock.innerText()).toMatch(/(?<!not )sandboxed/);

    await doMainJob("Anthropic", { command: installed.command });
    await openReleasedHome({ command: installed.command });
  },
);
