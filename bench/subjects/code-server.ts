import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Page } from "playwright-core";
import which from "which";
import type { Scratch, Service } from "../scratch.ts";
import { TERMINAL } from "../terminal-page.ts";
import type { Subject } from "./subject.ts";

const SETTINGS = {
  "terminal.integrated.gpuAcceleration": "off",
  "terminal.integrated.scrollback": TERMINAL.scrollback,
  "terminal.integrated.fontFamily": TERMINAL.fontFamily,
  "terminal.integrated.fontSize": TERMINAL.fontSize,
  // Local echo draws a key before the shell has seen it, and sticky scroll covers rows.
  "terminal.integrated.localEchoEnabled": "off",
  "terminal.integrated.stickyScroll.enabled": false,
  "terminal.integrated.initialHint": false,
  "workbench.panel.opensMaximized": "always",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
  "chat.disableAIFeatures": true,
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
};

/** Its quickest way to a prompt. Each start has one terminal, and not those of the starts before. */
export const STARTS_IN_TERMINAL = {
  "workbench.startupEditor": "terminal",
  "terminal.integrated.enablePersistentSessions": false,
};

const PASSWORD = randomUUID();

export function startCodeServer(scratch: Scratch, port = 0, settings = {}): Service {
  scratch.write("code/User/settings.json", JSON.stringify({ ...SETTINGS, ...settings }));
  const args = [
    ...["--bind-addr", `127.0.0.1:${port}`, "--user-data-dir", join(scratch.home, "code")],
    ...["--disable-telemetry", "--disable-update-check", "--disable-workspace-trust", "--disable-proxy"],
  ];
  return scratch.start("code-server", args, { PASSWORD, EXTENSIONS_GALLERY: "{}" });
}

export async function enterCodeServer(page: Page, scratch: Scratch, server: Service): Promise<void> {
  const address = await server.printed(/http:\/\/127\.0\.0\.1:\d+\//);
  await page.request.post(`${address}login`, { form: { password: PASSWORD }, maxRedirects: 0 });
  await page.goto(`${address}?folder=${scratch.project}`);
}

export const codeServer: Subject = {
  name: "VS Code",
  isInstalled: () => which.sync("code-server", { nothrow: true }) !== null,
  async open(page, scratch) {
    const server = startCodeServer(scratch);
    await enterCodeServer(page, scratch, server);
    await page.locator(".explorer-folders-view").waitFor({ state: "attached" });
    await page.keyboard.press("Control+Backquote");
    return server.pid;
  },
};
