import { execFileSync, spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tandem } from "../support/app.ts";
import { makeHome } from "../support/home.ts";

const ENTRY = ".local/share/applications/tandem.desktop";

test("the launcher is valid, has an icon, and starts Tandem whatever is in its paths", async () => {
  const home = makeHome();
  const data = join(home.path, `a "b" $c \\d 100%f 'e' \`f\``);
  const installed = await tandem({ ...home, env: { ...home.env, TANDEM_HOME: data } }, "install-launcher");
  const entry = join(home.path, ENTRY);
  expect(installed).toMatchObject({ code: 0, stdout: expect.stringContaining(entry) });
  expect(execFileSync("desktop-file-validate", [entry], { encoding: "utf8" })).toBe("");
  expect(home.read(ENTRY)).toMatch(/^StartupWMClass=Tandem$/m);
  expect(readFileSync(/^Icon=(.*)$/m.exec(home.read(ENTRY))[1], "utf8")).toMatch(/^<svg/);

  // GLib reads the entry as a desktop would. With no display, the app prints its link.
  let printed = "";
  const launch = spawn("gio", ["launch", entry, home.project], { env: home.env, stdio: ["ignore", "pipe", "ignore"] });
  launch.stdout.on("data", (text) => (printed += text));
  await expect.poll(() => printed).toMatch(/^http:\/\/127\.0\.0\.1/);
  expect(existsSync(join(data, "tandem.db"))).toBe(true);
  const app = home.processes().find((line) => line.endsWith(`cli.js ${home.project}`));
  process.kill(Number.parseInt(app, 10));
});

test("the launcher follows XDG_DATA_HOME, and can be removed", async () => {
  const home = makeHome();
  home.env.XDG_DATA_HOME = join(home.path, "data");
  const files = () => execFileSync("find", ["data", "-type", "f"], { cwd: home.path, encoding: "utf8" });
  await tandem(home, "install-launcher");
  expect(files()).toContain("data/applications/tandem.desktop");
  expect(await tandem(home, "install-launcher", "--remove")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Removed/),
  });
  expect(files()).toBe("");
});

test("a place that cannot be written is named", async () => {
  const home = makeHome({ files: { ".local/share/applications": "a file" } });
  const { code, stderr } = await tandem(home, "install-launcher");
  expect(code).toBe(1);
  expect(stderr).toMatch(/^tandem: .*tandem\.desktop cannot be written/);
});
