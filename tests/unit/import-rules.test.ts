import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { expect, test } from "vitest";
import { makeHome } from "../support/home.ts";

test.each([
  ["terminal/a.ts", "../dock/dock.ts", false],
  ["tools/a.ts", "../terminal/terminal.ts", false],
  ["tools/a.ts", "../dock/tabs.ts", false],
  ["tools/a.ts", "../access/commands/own-shells.ts", false],
  ["access/commands/a.ts", "../../chat/turns.ts", false],
  ["dock/a.ts", "../access/access.ts", false],
  ["dock/a.ts", "../terminal/shell.ts", false],
  ["dock/agent-shells/a.ts", "../../terminal/screen/screen.ts", false],
  ["access/commands/a.ts", "../../terminal/prompt/prompt.ts", false],
  ["server/a.ts", "../terminal/screen/screen.ts", false],
  ["doctor/a.ts", "../terminal/shell.ts", false],
  ["terminal/prompt/a.ts", "@xterm/headless", false],
  ["terminal/prompt/a.ts", "../../dock/dock.ts", false],
  ["common/a.ts", "../protocol/limits.ts", false],
  ["ui/dock/tabs/a.ts", "../../../terminal/terminal.ts", false],
  ["agent/a.ts", "../tools/toolbox.ts", false],
  ["agent/builtin/a.ts", "../agent.ts", true],
  ["agent/builtin/b.ts", "../../chat/transcript.ts", false],
  ["chat/seam.ts", "../agent/agent.ts", true],
  ["chat/loop.ts", "../agent/builtin/reply.ts", false],
  ["sandbox/linux/a.ts", "../../dock/dock.ts", false],
  ["sandbox/git/a.ts", "../linux/mounts.ts", false],
  ["changes/a.ts", "../chat/turns.ts", false],
  ["store/a.ts", "../chat/turns.ts", false],
  ["protocol/a.ts", "node:fs", false],
  ["ui/dock/a.ts", "../../dock/dock.ts", false],
  ["ui/a.ts", "../dock/dock.ts", false],
  ["ui/a.ts", "../store/keys.ts", false],
  ["ui/a.ts", "@xterm/xterm", false],
  ["ui/dock/a.ts", "@xterm/xterm", false],
  ["ui/dock/tabs/a.ts", "@xterm/addon-fit", false],
  ["ui/dock/terminal/a.ts", "../../../terminal/terminal.ts", false],
  ["ui/dock/terminal/a.ts", "@xterm/xterm", true],
  ["tools/a.ts", "../access/access.ts", true],
  ["access/commands/a.ts", "../../terminal/terminal.ts", true],
  ["terminal/screen/a.ts", "@xterm/headless", true],
  ["ui/chat/a.ts", "../dock/dock.tsx", true],
  ["ui/chat/a.ts", "../../protocol/limits.ts", true],
])("the linter's verdict on %s importing %s is %s", (file, target, allowed) => {
  const rules = JSON.stringify({ overrides: JSON.parse(readFileSync("biome.json", "utf8")).overrides });
  const home = makeHome({ files: { "biome.json": rules, [`src/${file}`]: `export { x } from "${target}";` } });
  const { status, stderr } = spawnSync(resolve("node_modules/.bin/biome"), ["lint", "src"], {
    cwd: home.path,
    encoding: "utf8",
  });
  expect({ passed: status === 0, restricted: stderr.includes("noRestrictedImports") }).toEqual({
    passed: allowed,
    restricted: !allowed,
  });
});
