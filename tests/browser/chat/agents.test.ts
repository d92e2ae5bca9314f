import { join } from "node:path";
import { expect, test } from "vitest";
import { heardBy, homeWithPlainAgent, plainAgent } from "../../support/agents/plain.ts";
import { startApp } from "../../support/app.ts";
import { drive, openPage, textOf, unfolded } from "../../support/browser.ts";

async function openWith(flags: string[] = [], options = {}) {
  const home = homeWithPlainAgent(flags, unfolded(options));
  const window = drive(await openPage((await startApp(home)).link));
  return { ...window, home, play: (...steps: object[]) => window.ask(JSON.stringify(steps)) };
}

test("the first screen offers the agents that it finds, and says how to install the others", async () => {
  const settings = { models: {}, agents: { plain: plainAgent() } };
  const { page, button, home, focus, ask, transcript } = await openWith([], {
    settings,
    programs: { "codex-acp": "#!/bin/sh" },
  });
  const agents = page.getByRole("region", { name: "Agents" });
  await textOf(agents).toMatch(
    /Codex Runs through Tandem, edits files by itself plain May run and edit by itself, outside the sandbox/,
  );
  await page.getByText("Install another").click();
  await textOf(agents).toContain("Gemini CLI npm install -g @google/gemini-cli");
  expect(heardBy(home, "start")).toEqual([]);
  await button("Use plain").click();
  await button("Change model, now plain").waitFor();
  await expect.poll(focus).toBe("Message");
  await ask("Hello");
  await textOf(transcript).toBe("Hello Heard.");
});

test("an agent's modes, models and commands are in the message box from the first key", async () => {
  const { page, button, message, home, transcript, startShell, enter } = await openWith();
  await startShell();
  await enter("echo news");
  const chip = page.locator(".composer").getByText(/^Terminal: /);
  await chip.waitFor();
  await message.fill("/re");
  await textOf(page.getByRole("listbox", { name: "Commands" })).toMatch(/^\/review branch · Review the changes/);
  await message.press("Tab");
  expect(await message.inputValue()).toBe("/review ");
  expect(await chip.count()).toBe(0);
  await message.fill("/tmp is full");
  await chip.waitFor();
  await message.fill("/review ");

  await button("Model: small").click();
  await page.keyboard.type("lar");
  await page.keyboard.press("Enter");
  await button("Model: large").waitFor();
  await button("Mode: code").click();
  await page.getByRole("option", { name: "plan" }).click();
  await button("Mode: plan").waitFor();
  await button("More options").click();
  await page.getByRole("option", { name: "Effort: high" }).click();
  await expect
    .poll(() => heardBy(home, "session/set_config_option").map(({ value }) => value))
    .toEqual(["large", "high"]);

  await message.press("Enter");
  await textOf(transcript).toBe("/review Heard.");
});

test("what an agent does by itself says so, asks on a card, and shows its diff", async () => {
  const { page, button, play, home, transcript } = await openWith([], { files: { "api/a.js": "let a = 1;" } });
  const entries = [
    { content: "Build <b>it</b>", status: "completed", priority: "low" },
    { content: "Mend a.js", status: "in_progress", priority: "low" },
  ];
  const content = [
    { type: "diff", path: join(home.project, "a.js"), oldText: "let a = 1;\n", newText: "let a = 2;\n" },
  ];
  const done = { sessionUpdate: "tool_call", status: "completed" };
  await play(
    { update: { sessionUpdate: "plan", entries } },
    {
      update: {
        ...done,
        toolCallId: "a",
        title: "Build",
        kind: "execute",
        rawInput: { command: "make" },
        rawOutput: "built",
      },
    },
    { ask: { toolCallId: "b", title: "Edit", kind: "edit", content } },
    { update: { ...done, sessionUpdate: "tool_call_update", toolCallId: "b" } },
  );
  await textOf(page.getByRole("region", { name: "Approval needed" })).toMatch(
    /^Let the agent do this\? plain · ~\/api a\.js .*let a = 2;.* plain does this by itself, outside Tandem's sandbox\./,
  );
  await button("Approve").click();
  await textOf(transcript).toMatch(
    /Build <b>it<\/b> Mend a\.js plain make outside Tandem built Edit a\.js \+1 .1 outside Tandem$/,
  );
  await textOf(page.getByRole("region", { name: "Artifact panel" })).toContain("let a = 2;");
  expect(await button("Show in terminal").count()).toBe(0);
  expect(await page.getByRole("list", { name: "Plan" }).getByRole("img", { name: "Done" }).count()).toBe(1);
});

test("signing in happens in a private tab, and Retry sends the message that waited", async () => {
  const { ask, button, screen, enter, transcript, home, focus, tabs } = await openWith(["signed-out"]);
  await ask("Hello");
  await button("Log in").click();
  await expect.poll(screen).toBe("Password, please:");
  await expect.poll(focus).toBe("Terminal input");
  await textOf(tabs.last()).toContain("plain — api");
  await enter("hunter2");
  await expect.poll(screen).toContain("Signed in.");
  await button("Retry").click();
  await textOf(transcript).toMatch(/Heard\.$/);
  expect(JSON.stringify(heardBy(home, "session/prompt"))).not.toContain("hunter2");
});
