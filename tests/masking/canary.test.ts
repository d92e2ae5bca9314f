import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openTandem, textOf } from "../support/browser.ts";
import { connectMcp } from "../support/mcp.ts";
import { say } from "../support/models/server.ts";

// Short enough to fit whole in a process's name.
const unique = (prefix: string) => prefix + randomUUID().slice(0, 8);

test("nothing of an unshared tab or of a screen at hidden input reaches a model, an MCP client or the database", async () => {
  const [unshared, hidden, visible] = ["priv", "hid", "seen"].map(unique);
  const files = {
    "api/ask.sh": `echo ${hidden}; printf '\\033]0;${hidden}\\007'; read -s -p 'Password: ' secret`,
    "api/serve.js":
      "process.title = process.argv[2]; console.log(`\\x1b]0;${process.argv[2]}\\x07said ${process.argv[2]}`); process.stdin.resume();",
  };
  const settings = {
    codeExecution: { approvalMode: "auto-all", terminalAccess: true },
    terminal: { whenSharing: "read-run" },
  };
  const { page, model, home, tabs, button, screen, transcript, ask, newTab, enter, startShell } = await openTandem({
    files,
    settings,
  });

  await startShell();
  await enter("bash ask.sh");
  await expect.poll(screen).toContain(`${hidden}\nPassword:`);
  await newTab();
  await enter(`node serve.js ${unshared}`);
  await expect.poll(screen).toContain(`said ${unshared}`);
  await textOf(tabs.nth(1)).toContain(unshared);
  await newTab();
  await button("Share with agent", tabs.nth(2)).click();
  await enter("bash ask.sh");
  await expect.poll(screen).toContain(`${hidden}\nPassword:`);
  // This one is meant to get through, which shows that the search below can find a string.
  await newTab();
  await button("Share with agent", tabs.nth(3)).click();
  await enter(`echo ${visible}`);

  const mcp = await connectMcp(home, []);
  const { terminals } = await mcp.call("terminal_list");
  const ids = (terminals as { id: string }[]).map(({ id }) => id);
  expect(ids).toHaveLength(4);
  const calls = [
    { name: "terminal_list", input: {} },
    { name: "terminal_read", input: { terminal: ids[3] } },
    { name: "terminal_request", input: { terminal: ids[3], access: "read", reason: "to look" } },
    ...ids
      .slice(0, 3)
      .flatMap((terminal) => [
        { name: "terminal_read", input: { terminal, lines: 10_000 } },
        { name: "terminal_wait", input: { terminal, wait_seconds: 0.2, until: "." } },
        { name: "terminal_watch", input: { terminal, until: "." } },
        { name: "terminal_send", input: { terminal, keys: ["Enter"] } },
        ...(terminal === "agent" ? [] : [{ name: "terminal_run", input: { terminal, command: "true" } }]),
      ]),
    { name: "shell_execute", input: { command: "true" } },
    { name: "file_write", input: { path: "note.txt", content: "one" } },
    { name: "file_edit", input: { path: "note.txt", old_text: "one", new_text: "two" } },
    { name: "file_read", input: { path: "note.txt" } },
    { name: "file_search", input: { pattern: "two" } },
    { name: "sandbox_request", input: { path: "~/.ssh", access: "read", reason: "to look" } },
  ];
  const { tools } = await mcp.client.listTools();
  expect(new Set(calls.map(({ name }) => name))).toEqual(new Set(tools.map(({ name }) => name)));

  for (const index of [0, 1, 2]) {
    await tabs.nth(index).click({ position: { x: 20, y: 10 } });
    model.play(...(index === 0 ? [{ calls }] : []), say(`Reply ${index}.`));
    await ask(`with tab ${index} in view`);
    await textOf(transcript).toContain(`Reply ${index}.`);
  }
  expect(await page.getByRole("button", { name: /^Terminal: / }).count()).toBe(0);
  const overMcp = [];
  for (const { name, input } of calls) overMcp.push(await mcp.client.callTool({ name, arguments: input }));

  const database = readdirSync(home.data)
    .filter((name) => name.startsWith("tandem.db"))
    .map((name) => readFileSync(join(home.data, name), "latin1"));
  for (const place of [JSON.stringify(model.requests), JSON.stringify([terminals, overMcp]), database.join()]) {
    expect([unshared, hidden, visible].filter((canary) => place.includes(canary))).toEqual([visible]);
  }
});
