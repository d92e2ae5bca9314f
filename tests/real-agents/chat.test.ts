import { describe, expect, test } from "vitest";
import { AGENTS, type AgentName, homeWithAgent, patch, TITLES } from "../support/agents/real.ts";
import { startApp } from "../support/app.ts";
import { drive, openPage, textOf, textWithSumsOf, unfolded } from "../support/browser.ts";
import { say, use } from "../support/models/server.ts";

const run = (command: string) => use("tandem:shell_execute", { command });
/** An agent takes some seconds to start. */
const SLOW = { timeout: 90_000 };

async function openWindow(home) {
  const app = await startApp(home, ["--no-open"]);
  const window = drive(await openPage(app.link));
  await window.message.waitFor();
  const says = (text: string) => window.transcript.getByText(text, { exact: true }).waitFor(SLOW);
  return { ...window, app, says, card: window.page.getByRole("region", { name: "Approval needed" }) };
}

async function openWith(name: AgentName, options = {}) {
  const { home, model } = await homeWithAgent(name, unfolded(options));
  const window = await openWindow(home);
  await window.ask(`/cd ${home.project}`);
  await window.button("Working folder: ~/api").waitFor();
  await window.button("No model").click();
  await window.page.getByRole("option", { name: new RegExp(`^${TITLES[name]}`) }).click();
  await window.button(`Change model, now ${TITLES[name]}`).waitFor();
  return { ...window, home, model };
}

describe.each(AGENTS)("%s", (name) => {
  test(`${name} shares the shell, edits, stops, and goes on after a restart`, { timeout: 300_000 }, async () => {
    const window = await openWith(name, { files: { "api/greet.js": "// one\n// two\nconst greeting = 'hello';" } });
    const { page, home, model, transcript, ask, says, enter, button, pane, screen } = window;
    await window.startShell();
    await enter("export STAGE=canary-$((6*7))");
    await window.atPrompt();

    model.play({ ...run("echo $STAGE"), thinks: true, say: ["Looking."] }, say("The stage ", "is known."));
    await ask("Which stage?");
    await says("The stage is known.");
    expect(model.lastResult()).toMatch(/untrusted-terminal-text>(\n|\\n)canary-42(\n|\\n)/);
    expect(JSON.stringify(model.requests[0].body)).toContain("The terminal that the person has in view");
    expect(await window.barredRows()).toEqual(["$ echo $STAGE", "canary-42"]);
    await textOf(transcript).toMatch(
      /Which stage\? Reasoning Looking\. echo \$STAGE [\d.]+ m?s exit 0 canary-42 The stage is known\.$/,
    );
    expect(await transcript.locator(".tool").count()).toBe(1);

    // An agent that hears of the question first goes on waiting.
    const waitOn = ({ toolResults }) => {
      if (toolResults.at(-1).includes("hello, Ada")) return say("Greeted.");
      model.play(waitOn);
      return use("tandem:terminal_wait", { until: "hello, Ada" });
    };
    model.play(run('read -p "Name? " name; echo "hello, $name"'), waitOn);
    await ask("Greet me");
    await expect.poll(screen, SLOW).toMatch(/^Name\?$/m);
    await pane.click();
    await enter("Ada");
    await says("Greeted.");

    const edit = { path: "greet.js", old_text: "'hello'", new_text: "'goodbye'" };
    const ownEdit = patch("*** Update File: greet.js\n@@\n-const greeting = 'hello';\n+const greeting = 'goodbye';");
    model.play(name === "codex" ? ownEdit : use("tandem:file_edit", edit), say("Edited."));
    await ask("Say goodbye");
    await says("Edited.");
    expect(home.read("api/greet.js")).toContain("'goodbye'");
    const diff = page.getByRole("region", { name: "Artifact panel" });
    await textOf(diff).toMatch(/3 \W*const greeting = 'hello'; 3 \W*const greeting = 'goodbye';/);
    await textWithSumsOf(transcript.locator(".tool").last()).toBe("This turn changed 1 file, +1 −1 Undo turn");
    await textOf(transcript.locator(".tool").nth(-2)).toMatch(
      name === "codex" ? /^Edit greet\.js \+1 .1 outside Tandem 1 file, \+1 .1$/ : /^Edit greet\.js \+1 .1$/,
    );

    model.play(run("sh -c 'echo started; exec sleep 600'"));
    await ask("Wait");
    await expect.poll(screen, SLOW).toMatch(/^started$/m);
    await button("Stop").click();
    await says("Stopped.");
    await expect.poll(screen).toMatch(/\^C\n\$$/);
    expect(home.processes().join("\n")).not.toContain("sleep 600");

    model.play(run("echo still-$STAGE"), say("Still here."));
    await ask("Are you there?");
    await says("Still here.");
    expect(model.lastResult()).toContain("still-canary-42");

    await window.app.stop();
    await expect.poll(home.processes).toEqual([]);
    const again = await openWindow(home);
    await again.button(`Change model, now ${TITLES[name]}`).waitFor();
    model.play(run("cat greet.js"), say("Going on."));
    await again.ask("Go on");
    await again.says("Going on.");
    expect(model.lastResult()).toContain("'goodbye'");
    // It has its own history, with its calls as calls, and so needs no retelling.
    const { body, toolResults } = model.requests.at(-1);
    expect(toolResults[0]).toContain("canary-42");
    expect(JSON.stringify(body)).not.toContain("The conversation so far");
    expect(await again.transcript.getByText("The stage is known.").count()).toBe(1);
    await textOf(again.transcript).toMatch(/Still here\. Go on cat greet\.js .* Going on\.$/);
  });

  test(`${name} gets nothing of an unshared tab, and types in a shared one only after its card`, {
    timeout: 300_000,
  }, async () => {
    const window = await openWith(name, { settings: { codeExecution: { approvalMode: "auto-all" } } });
    const { home, model, ask, says, enter, button, pane, screen, card } = window;
    await window.newTab();
    await enter("echo private-$((6*7))");
    await expect.poll(screen).toContain("private-42\n$");
    const inTab =
      (tool: string, input: object) =>
      ({ toolResults }) =>
        use(`tandem:${tool}`, { terminal: /"(t-\w+)/.exec(toolResults[0])?.[1], ...input });
    const touch = inTab("terminal_run", { command: "touch typed" });

    model.play(
      use("tandem:terminal_list"),
      inTab("terminal_read", {}),
      touch,
      inTab("terminal_send", { text: "touch typed\n" }),
      say("Locked out."),
    );
    await ask("Look at my tab");
    await says("Locked out.");
    for (const result of model.requests.at(-1).toolResults.slice(1)) expect(result).toContain("not shared with you");
    expect(await card.count()).toBe(0);
    expect(model.received.join()).not.toContain("private-");

    await pane.click();
    await enter("clear");
    await button("Share with agent").click();
    await button("Read + run").click();
    model.play(touch, touch, say("Done."));
    await ask("Touch it");
    await textOf(card).toMatch(/Run this command\?.*touch typed/);
    expect(await screen()).toBe("$");
    await button("Deny").click();
    await expect.poll(model.lastResult).toContain("The person denied this");
    await card.waitFor();
    expect(await card.count()).toBe(1);
    expect(await screen()).toBe("$");
    await button("Approve").click();
    await says("Done.");
    expect(home.read("api/typed")).toBe("");
  });
});
