import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import type { Page } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { startApp } from "../support/app.ts";
import { drive, openPage, textOf } from "../support/browser.ts";
import { makeHome } from "../support/home.ts";
import { latch, run, say, startModelServer } from "../support/models/server.ts";

/** Stands between the window and the host as `ssh -L` does, and can fail as that does. */
async function startTunnel(port: number) {
  const sockets = new Set<Socket>();
  const farEnds: Socket[] = [];
  let isDown = false;
  const server = createServer((near) => {
    if (isDown) return near.destroy();
    const far = connect(port, "127.0.0.1");
    farEnds.push(far);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from.on("data", (data) => to.write(data)).on("error", () => {}));
      from.on("close", () => sockets.delete(from) && to.end());
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const cut = () => {
    isDown = true;
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => {
    cut();
    server.close();
  });
  return {
    port: (server.address() as AddressInfo).port,
    cut,
    stall: () => sockets.forEach((socket) => void socket.pause()),
    stallAnswers: () => farEnds.forEach((socket) => void socket.pause()),
    mend: () => {
      isDown = false;
      for (const socket of sockets) socket.resume();
    },
  };
}

type Tunnel = Awaited<ReturnType<typeof startTunnel>>;

async function openThroughTunnel() {
  const model = await startModelServer();
  const link = new URL((await startApp(makeHome({ env: model.env.openai }))).link);
  const tunnel = await startTunnel(Number(link.port));
  link.port = String(tunnel.port);
  return { model, tunnel, window: drive(await openPage(link.href)) };
}

/** Each takes the window away, and returns the way to bring it back. */
const ABSENCES = {
  async frozen(page: Page) {
    const session = await page.context().newCDPSession(page);
    await session.send("Debugger.enable");
    const paused = new Promise((resolve) => session.once("Debugger.paused", resolve));
    void session.send("Runtime.evaluate", { expression: "debugger" }).catch(() => {});
    await paused;
    return () => session.send("Debugger.resume");
  },
  async "cut off"(_: Page, tunnel: Tunnel) {
    tunnel.cut();
    return tunnel.mend;
  },
  async "on a stalled connection"(_: Page, tunnel: Tunnel) {
    tunnel.stall();
    return tunnel.mend;
  },
};

test.each(Object.keys(ABSENCES))("the agent finishes while its window is %s, which then shows it all", async (how) => {
  const { model, tunnel, window } = await openThroughTunnel();
  await window.startShell();

  const gone = latch();
  const flood = { ...run("seq 200000"), say: ["Starting.", gone.opened] };
  model.play(flood, run("printf '\\e[31mred\\e[m last\\n'"), say("All finished."));
  await window.ask("go");
  await window.transcript.getByText("Starting.").waitFor();
  const bringBack = await ABSENCES[how](window.page, tunnel);
  gone.open();
  await expect.poll(() => model.requests, { timeout: 60_000 }).toHaveLength(3);
  expect(model.requests[2].toolResults).toEqual([
    expect.stringMatching(/exit_code: 0[\s\S]*\n200000\n/),
    expect.stringMatching(/exit_code: 0[\s\S]*\nred last\n/),
  ]);

  await bringBack();
  await window.transcript.getByText("All finished.").waitFor();
  await expect.poll(window.screen).toMatch(/^(\d{6}\n)+199999\n200000\n\$ printf .*\nred last\n\$$/);
  await expect.poll(window.barredRows).toContain("red last");

  await window.pane.click();
  const pageUp = async () => {
    await window.page.keyboard.press("Shift+PageUp");
    return (await window.screen()).split("\n").map(Number);
  };
  const isEarlierRun = (rows: number[]) =>
    rows.length > 5 && rows[0] < 199_950 && rows.every((row, index) => row === rows[0] + index);
  await expect.poll(pageUp).toSatisfy(isEarlierRun);
  await window.enter("echo $((6 * 7))");
  await expect.poll(window.screen).toMatch(/\n42\n\$$/);
});

test("a message whose receipt was lost is not sent twice by a second Enter", async () => {
  const { model, tunnel, window } = await openThroughTunnel();
  const { message, transcript, button, ask } = window;
  model.play(say("Deployed."), say("Deployed again."));
  await message.waitFor();
  tunnel.stallAnswers();
  await ask("deploy");
  await expect.poll(() => model.requests).toHaveLength(1);
  tunnel.cut();
  await expect.poll(() => message.inputValue()).toBe("deploy");
  tunnel.mend();
  await textOf(transcript).toBe("deploy Deployed.");
  await button("Send").click();
  await expect.poll(() => message.inputValue()).toBe("");
  await ask("once more");
  await textOf(transcript).toBe("deploy Deployed. once more Deployed again.");
});
