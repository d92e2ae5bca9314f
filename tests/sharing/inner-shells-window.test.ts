import { expect, test } from "vitest";
import { textOf } from "../support/browser.ts";
import { say, use } from "../support/models/server.ts";
import { inTab, openSharedTab } from "../support/shared-tab.ts";
import { startSshd } from "../support/sshd.ts";

type Window = Awaited<ReturnType<typeof openSharedTab>>;

const runThere = (command: string) => inTab("terminal_run", { command });

/** Checks first that the agent's asking types nothing. */
async function turnOnIntegration({ model, ask, transcript, screen, button, atPrompt }: Window) {
  const before = await screen();
  model.play(use("terminal_list"), runThere("id"), say("Please click."));
  await ask("run it there");
  await textOf(transcript).toMatch(/Turn on integration.*Please click\.$/);
  expect(await screen()).toBe(before);
  await button("Turn on integration").click();
  await expect.poll(screen).toContain("integration is on");
  await atPrompt();
}

async function overSsh(shell: "bash" | "zsh" = "bash") {
  const window = await openSharedTab();
  const ssh = await startSshd(window.home, { shell });
  const filesBefore = ssh.files();
  await window.enter(ssh.command);
  await expect.poll(window.screen).toMatch(/remote\$$/);
  await turnOnIntegration(window);
  await textOf(window.tab).toContain("staging");
  return { ...window, ssh, filesBefore };
}

test.each(["bash", "zsh"] as const)("one click follows into %s over ssh, and leaves nothing there", async (shell) => {
  const {
    model,
    ask,
    transcript,
    card,
    button,
    tab,
    ssh,
    filesBefore,
    enter,
    pane,
    screen,
    barredRows,
    page,
    atPrompt,
  } = await overSsh(shell);
  model.play(runThere("echo $HOME; (exit 5)"), say("Done."));
  await ask("now");
  await textOf(card).toMatch(/On \S+ via staging echo \$HOME; \(exit 5\) Runs in your shell, not the sandbox\./);
  await button("Approve").click();
  await textOf(transcript).toMatch(/exit 5.*Done\.$/);
  expect(model.lastResult()).toMatch(new RegExp(`exit_code: 5[\\s\\S]*\\n${ssh.remote.path}\\n`));
  await expect.poll(barredRows).toEqual(["remote$ echo $HOME; (exit 5)", ssh.remote.path]);

  await pane.click();
  await enter("echo canary-$((6 * 7)); bash -c 'read -s -p \"[sudo] password for dev: \"'");
  await page.getByRole("img", { name: "Hidden input" }).waitFor();
  model.play(inTab("terminal_read"), inTab("terminal_send", { text: "guess\n" }), say("Hidden."));
  await ask("what is it asking?");
  await textOf(transcript).toMatch(/Hidden\.$/);
  for (const result of model.requests.at(-1)?.toolResults.slice(-2) ?? [])
    expect(result).toContain("hidden-input prompt");
  expect(JSON.stringify(model.requests)).not.toContain("canary-42");

  await pane.click();
  await enter("hunter2");
  await atPrompt();
  await enter("exit");
  await expect.poll(screen).toMatch(/closed\.\n\$$/);
  await textOf(tab).not.toContain("staging");
  const history = `.${shell}_history`;
  expect(ssh.files().filter((name) => name !== history)).toEqual(filesBefore);
  expect(ssh.remote.read(history)).not.toMatch(/tandem|7770/i);
});

test.each(["exit", "a dropped connection"])(
  "after %s the tab is local, and a remote card types nothing",
  async (end) => {
    const { model, ask, transcript, card, button, tab, ssh, enter, pane, screen, home, atPrompt } = await overSsh();
    // In the same folder on both sides, so that only the host tells them apart.
    await enter(`cd ${home.project}`);
    await textOf(tab).toContain("— api");
    model.play(runThere("touch remote-only"), runThere("echo $HOME"), say("Over."));
    await ask("now");
    await textOf(card).toContain("staging");
    await pane.click();
    if (end === "exit") await enter("exit");
    else ssh.drop();
    await textOf(tab).not.toContain("staging");
    await atPrompt();
    await button("Approve").click();
    await textOf(card).toContain("echo $HOME");
    expect(model.lastResult()).toMatch(/refused[\s\S]*Nothing was typed/);
    expect(await card.innerText()).not.toContain("staging");
    await button("Approve").click();
    await textOf(transcript).toMatch(/Over\.$/);
    expect(model.lastResult()).toContain(`\n${home.path}\n`);
    expect(await screen()).not.toContain("touch");
  },
);

test.each(["bash", "zsh"])(
  "one click follows into a nested %s, and its card types nothing outside it",
  async (shell) => {
    const window = await openSharedTab();
    const { model, ask, transcript, card, button, tab, enter, pane, screen } = window;
    await enter(`DEPTH=inner ${shell}`);
    await button("Turn on integration").waitFor();
    await expect.poll(screen).toMatch(/\n\$$/);
    await turnOnIntegration(window);
    await textOf(tab).toContain(`${shell} — api`);
    model.play(runThere("echo $DEPTH; false"), runThere("touch inner-only"), say("Over."));
    await ask("now");
    await button("Approve").click();
    await textOf(card).toContain("inner-only");
    expect(model.lastResult()).toMatch(/exit_code: 1[\s\S]*\ninner\n/);
    await pane.click();
    await enter("exit");
    await expect.poll(screen).toMatch(/exit\n\$$/);
    await button("Approve").click();
    await textOf(transcript).toMatch(/Nothing was typed.*Over\.$/);
    expect(await screen()).not.toContain("touch");
  },
);

test("a tab keeps its margin as integration follows into a nested shell", async () => {
  const { model, ask, transcript, button, pane, enter, screen } = await openSharedTab();
  model.play(use("terminal_list"), runThere("true"), say("Done."));
  await ask("go");
  await button("Approve").click();
  await textOf(transcript).toMatch(/Done\.$/);
  await pane.click();
  await enter("bash");
  await expect.poll(screen).toMatch(/\$ bash\n\$$/);
  await button("Turn on integration").click();
  await expect.poll(screen).toContain("integration is on");
  await button("Turn on integration").waitFor({ state: "hidden" });
  expect(await pane.getAttribute("data-margin")).toBe("true");
});
