import { expect, test } from "vitest";
import { textOf } from "../support/browser.ts";
import { connectMcp } from "../support/mcp.ts";
import { say, use } from "../support/models/server.ts";
import { openForSplits } from "../support/splits.ts";

test("an unshared pane beside a shared one leaks nothing, through any tool or the snapshot", async () => {
  const window = await openForSplits({ settings: { terminal: { whenSharing: "read-run" } } });
  const { page, home, model, tabs, panes, button, transcript, split, goTo, screenOf, ask, enter } = window;
  const chip = page.locator(".composer").getByRole("button", { name: /^Terminal: / });
  await button("Share with agent").click();
  await enter("echo open-$((6 * 7))");
  await textOf(chip).toBe("Terminal: bash — api · 1 line");
  await split("right");
  await textOf(panes.nth(0)).toContain("shared: Read + run");
  expect(await tabs.last().getAttribute("aria-label")).toBe("bash — api (2), not shared, in a split");
  // On the screen, in the title and on the command line of a program that is still running.
  await enter(String.raw`printf '\e]0;canary-title\acanary-%s\n' output; grep canary-argument`);
  await expect.poll(() => screenOf(1)).toContain("\ncanary-output");
  await chip.waitFor({ state: "hidden" });

  const [shared, terminal] = await Promise.all([1, 2].map((index) => tabs.nth(index).getAttribute("data-id")));
  const attempts: [string, object][] = [
    ["terminal_read", { terminal }],
    ["terminal_wait", { terminal, wait_seconds: 1, until: "." }],
    ["terminal_watch", { terminal, until: "." }],
    ["terminal_send", { terminal, text: "intruder" }],
    ["terminal_run", { terminal, command: "echo intruder" }],
  ];
  const allowed: [string, object][] = [
    ["terminal_list", {}],
    ["terminal_read", { terminal: shared }],
  ];
  const request = { terminal, access: "read", reason: "To see it." };
  model.play(
    ...[...attempts, ...allowed].map(([name, input]) => use(name, input)),
    use("terminal_request", request),
    say("Over."),
  );
  await ask("look everywhere");
  await button("Deny").click();
  await textOf(transcript).toContain("Over.");
  expect(JSON.stringify(model.requests[0])).not.toContain("open-42");
  expect(JSON.stringify(model.requests.at(-1))).toContain("open-42");

  const { client } = await connectMcp(home, []);
  const call = (name: string, input: object) => client.callTool({ name, arguments: { ...input } });
  const results = [];
  for (const [name, input] of attempts) {
    results.push(await call(name, input));
    expect(results.at(-1).structuredContent).toMatchObject({
      status: "refused",
      message: expect.stringMatching(name === "terminal_watch" ? /nothing is watched/ : /not shared/),
    });
  }
  for (const [name, input] of allowed) results.push(await call(name, input));
  const asked = call("terminal_request", request);
  await button("Deny").click();
  results.push(await asked);
  const tried = [...attempts, ...allowed].map(([name]) => name);
  const offered = (await client.listTools()).tools.map(({ name }) => name).filter((name) => /^terminal_/.test(name));
  expect(new Set([...tried, "terminal_request"])).toEqual(new Set(offered));
  expect(results.at(-3).structuredContent.terminals.map(({ access }) => access)).toEqual(["own", "read-run", "none"]);
  expect(JSON.stringify(results)).toContain("open-42");

  // The snapshot is of the pane that last had the keyboard.
  await goTo(0);
  await chip.waitFor();
  model.play(say("Seen."));
  await ask("and now");
  await textOf(transcript).toContain("Seen.");
  expect(JSON.stringify((model.requests.at(-1).body.messages as object[]).at(-1))).toContain("open-42");

  expect(JSON.stringify([model.requests, results])).not.toContain("canary");
  expect(await screenOf(1)).not.toContain("intruder");
});
