import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect } from "vitest";
import { startApp } from "../support/app.ts";
import { drive, openPage, textOf } from "../support/browser.ts";
import { makeHome } from "../support/home.ts";
import { run, say, startModelServer, use } from "../support/models/server.ts";
import { inTab } from "../support/shared-tab.ts";

const PAGE = readFileSync(new URL("../../docs/walkthrough.md", import.meta.url), "utf8");

/** Follows docs/walkthrough.md with the default settings, taking its commands and its message from the page itself. */
export async function walkThrough(env = {}, pageOptions = {}, shoot = async (_name: string, _page: Page) => {}) {
  const [setUp, serve] = [...PAGE.matchAll(/^```sh\n([\s\S]*?)\n```$/gm)].map(([, script]) => script);
  const model = await startModelServer();
  const home = makeHome({ env: { ...model.env.anthropic, ...env } });
  execFileSync("bash", ["-ec", setUp], { env: home.env });
  const app = await startApp(home, ["--no-open", join(home.path, "shop")]);
  const { page, button, screen, transcript, ...window } = drive(await openPage(app.link, pageOptions));

  await window.newTab();
  await window.enter(serve);
  await expect.poll(screen).toMatch(/Build failed[\s\S]*Listening/);
  await button("Share with agent").click();
  await button("Read + run").waitFor();
  await shoot("share", page);
  await button("Read + run").click();
  await button(/^Terminal: /).waitFor();

  model.play(
    { ...say("JSON allows no comma after the last price."), ...use("file_read", { path: "prices.json" }) },
    use("file_edit", { path: "prices.json", old_text: "4, }", new_text: "4 }" }),
    run(`node -p 'require("./prices.json")'`),
    use("terminal_list"),
    inTab("terminal_send", { keys: ["Ctrl+C"] }),
    inTab("terminal_run", { command: serve, until: "Listening" }),
    say("I removed the stray comma and restarted your server. The build passes."),
  );
  await window.ask(/^> (.*)/m.exec(PAGE)?.[1] as string);
  const card = page.getByRole("region", { name: "Approval needed" });
  await textOf(card).toContain("Ctrl+C");
  expect(JSON.stringify(model.requests[0].body)).toContain("Build failed in prices.json");
  await button("Approve").click();
  await textOf(card).toMatch(/^(?!.*Ctrl\+C).*node dev\.mjs/);
  // The edit has not opened the panel, which would have narrowed the person's terminal.
  expect(await page.getByRole("region", { name: "Artifact panel" }).count()).toBe(0);
  await shoot("approve", page);
  await button("Approve").click();
  await expect.poll(window.barredRows).toEqual([`$ ${serve}`, "Build passed", expect.stringMatching(/^Listening/)]);

  await transcript.getByText("This turn changed").waitFor();
  await button("Undo turn").click();
  await textOf(page.getByRole("dialog")).toContain("prices.json");
  await shoot("undo", page);
  await button("Restore files").click();
  await expect.poll(() => home.read("shop/prices.json")).toBe('{ "tea": 3, "cake": 4, }\n');
  await button("Stop sharing").click();
  await button("Share with agent").waitFor();
}
