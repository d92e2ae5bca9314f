import { chmodSync, existsSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { makeHome } from "../support/home.ts";
import { connectMcp } from "../support/mcp.ts";
import { connectWindow } from "../support/window-client.ts";

const RECORD = `#!/bin/sh\nprintf '%s\\n' "$(basename "$0")" "$PWD" "$@" > ~/draft; mv ~/draft ~/opened`;
const AWKWARD = "-c $(touch ran); 'a' +b.sh";

async function start(names: string[], env = {}, files = {}) {
  const programs = Object.fromEntries(names.map((name) => [name, RECORD]));
  const home = makeHome({ files: { [`api/${AWKWARD}`]: "touch ~/ran", ...files }, programs, env });
  const { calls, conversationId } = await connectWindow((await startApp(home)).link);
  const path = join(home.project, AWKWARD);
  const record = join(home.path, "opened");
  /** The program, its folder and its arguments, or else why nothing was started. */
  const open = async (command: string, file = path) => {
    rmSync(record, { force: true });
    await calls.changeSetting({ key: "editor.command", value: command });
    const reply = await calls.openInEditor({ conversationId, path: file, line: 7 });
    if (!reply.ok) return reply.message;
    await expect.poll(() => existsSync(record)).toBe(true);
    return home.read("opened").trimEnd().split("\n");
  };
  return { home, path, open };
}

test("each editor gets the line in its own way, and the path as one argument", async () => {
  const { home, path, open } = await start(["code", "zed", "kate", "nvim", "my editor"]);
  expect(await open("code --reuse-window")).toEqual(["code", home.path, "--reuse-window", "--goto", `${path}:7`]);
  expect(await open("~/bin/zed -n")).toEqual(["zed", home.path, "-n", `${path}:7`]);
  expect(await open("kate")).toEqual(["kate", home.path, "--line", "7", path]);
  expect(await open("nvim -u 'my rc'")).toEqual(["nvim", home.path, "-u", "my rc", "+7", path]);
  expect(await open(`${home.path}/bin/my editor`)).toEqual(["my editor", home.path, path]);
});

test.each([
  [{ VISUAL: "nano", EDITOR: "nvim", DISPLAY: ":99" }, "nano"],
  [{ EDITOR: "nvim", DISPLAY: ":99" }, "zed"],
  [{ VISUAL: "zed", EDITOR: "nvim" }, "nvim"],
  [{ VISUAL: "xdg-open", EDITOR: "nvim" }, "nvim"],
])("with no setting and %o it is %s", async (env, wanted) => {
  const { open } = await start(["zed", "nano", "nvim", "xdg-open"], env);
  expect((await open(""))[0]).toBe(wanted);
});

test("what could run the file, or lies in the project, is refused with the reason", async () => {
  const files = { "api/bin/code": RECORD, ".bashrc": "PATH=~/api/bin:$PATH" };
  const { home, open } = await start(["xdg-open", "zed"], {}, files);
  chmodSync(join(home.project, "bin/code"), 0o755);
  symlinkSync(join(home.project, "bin/code"), join(home.path, "bin/subl"));
  symlinkSync("/bin/sh", join(home.path, "bin/edit"));
  for (const command of ["sh", "xdg-open", "env bash", "node", "edit"])
    expect(await open(command), command).toMatch(/could run the file.*Set “Editor Command”/);
  expect(await open("code")).toContain("code does not exist");
  for (const command of ["subl", "~/api/bin/code"]) expect(await open(command)).toContain("where an agent can write");
  expect(await open("zed; touch ran")).toContain("not a program with plain options");
  expect(await open("zed", home.project)).toContain("is not a regular file");
  expect(await open("zed", `${home.project}/gone`)).toContain("does not exist");
  expect(await open("zed", "--help")).toContain("not an absolute path");
  home.write("bin/zed", "#!/bin/sh\nexit 3");
  expect(await open("zed")).toContain("ended with status 3");
  expect(existsSync(join(home.path, "ran"))).toBe(false);
});

test("an agent's list of terminals does not say which file is being edited", async () => {
  const { home, open } = await start([], {}, { "salaries.csv": "" });
  home.write("bin/nano", `${RECORD}\nread line`);
  chmodSync(join(home.path, "bin/nano"), 0o755);
  await open("~/bin/nano", join(home.path, "salaries.csv"));
  const listed = await (await connectMcp(home, [])).call("terminal_list", {});
  expect(listed.terminals.at(-1)).toMatchObject({ name: "nano — ~", access: "none" });
  expect(JSON.stringify(listed)).not.toContain("salaries");
});
