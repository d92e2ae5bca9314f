import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { openTandem } from "../support/browser.ts";
import { finished } from "../support/dock.ts";
import { makeHome, SHELLS } from "../support/home.ts";
import { connectMcp } from "../support/mcp.ts";
import { connectWindow } from "../support/window-client.ts";

const SEED = Number(process.env.TANDEM_TEST_SEED ?? 1);

function randomBytes(length: number) {
  return createHash("shake256", { outputLength: length }).update(String(SEED)).digest();
}

/** Plain noise seldom forms a whole escape sequence, so these are put together from the parts of real ones. */
function randomSequences(count: number) {
  const number = fc.constantFrom(
    "",
    0,
    1,
    2,
    3,
    4,
    5,
    6,
    7,
    8,
    25,
    38,
    47,
    52,
    133,
    999,
    1000,
    1049,
    2004,
    2026,
    2 ** 31,
  );
  const sequence = fc.tuple(
    fc.constantFrom("\x1b[", "\x1b[?", "\x1b[>", "\x1b]", "\x1bP", "\x1b_", "\x1b(", "\x1b", "\x9b"),
    fc.array(number, { maxLength: 4 }).map((numbers) => numbers.join(";")),
    fc.constantFrom(..."@ABCDEFGHIJKLMPSTXZ`abcdefghlmnqrstu\x07\r\n\t\b界", "\x1b\\", " q", "$p", "e\u0301", "👩‍💻"),
  );
  return fc.sample(sequence, { seed: SEED, numRuns: count }).flat().join("");
}

function writeNoise(folder: string) {
  writeFileSync(join(folder, "bytes"), randomBytes(1_000_000));
  writeFileSync(join(folder, "sequences"), randomSequences(20_000));
  writeFileSync(join(folder, "unended"), `\x1b]0;${"x".repeat(12_000_000)}`);
  return ["bytes", "sequences", "unended"];
}

test.each(SHELLS)(
  "after random bytes in %s the agent gets the exit code, and its next command is exact",
  async (shell) => {
    const home = makeHome({ settings: { codeExecution: { shell } } });
    const { call } = await connectMcp(home);
    for (const name of writeNoise(home.project)) {
      const result = await call("shell_execute", { command: `cat ${name}; sh -c 'exit 7'` });
      expect(result, name).toMatchObject({ status: "finished", exit_code: 7 });
      expect(result.output.length).toBeLessThan(31_000);
      expect(result.output).not.toContain("\x1b");
      expect(await call("shell_execute", { command: "echo after" }), name).toMatchObject(finished("after"));
    }
  },
);

test("a title is cut at 500 characters, and never inside one", async () => {
  const { calls, state, type, conversationId } = await connectWindow((await startApp(makeHome())).link);
  const { terminalId } = (await calls.openTab({ conversationId })).value;
  await calls.attachView({ viewId: 1, terminalId, size: { cols: 80, rows: 24 } });
  await expect.poll(() => state.dock.tabs).toMatchObject([{ activity: { kind: "idle" } }]);
  type(1, `printf '\\e]0;%0499d\\360\\237\\232\\200%0999d\\a' 0 0; sleep 600\r`);
  await expect.poll(() => state.dock.tabs[0].title).toMatch(/^0/);
  expect(state.dock.tabs[0].title).toBe("0".repeat(499));
});

test("a window survives random bytes, and a reset brings the terminal back", async () => {
  const window = await openTandem();
  await window.newTab();
  const names = writeNoise(window.home.project).join(" ");
  // The noise holds queries. Their answers are read away, as they would otherwise be typed at the next prompt.
  await window.enter(
    `stty -icanon -echo; cat ${names}; while read -t 0.5 -N 4096; do :; done; stty sane; printf '\\30\\ec'; echo back`,
  );
  await expect.poll(window.screen, { timeout: 60_000 }).toMatch(/^back\n\$$/);
  await window.enter("echo $((6 * 7))");
  await expect.poll(window.screen).toMatch(/\n42\n\$$/);
});
