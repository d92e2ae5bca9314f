import { expect, test } from "vitest";
import { AGENTS, homeWithAgent } from "../support/agents/real.ts";
import { startApp } from "../support/app.ts";
import { say, use } from "../support/models/server.ts";
import { connectWindow } from "../support/window-client.ts";

const SLOW = { timeout: 200_000 };

test.each(AGENTS)("%s hears a message during a command, which goes on", { timeout: 400_000 }, async (name) => {
  const { home, model } = await homeWithAgent(name);
  const { calls, conversationId, state, send, transcript } = await connectWindow((await startApp(home)).link);
  await calls.pickAgent({ conversationId, name });
  const hasHeard = ({ body }) => JSON.stringify(body).includes("Use pnpm instead");
  // An agent that is being cancelled may get one more request out.
  const answer = (request) => (hasHeard(request) ? say("Switching.") : say(new Promise(() => {})));
  model.play(use("tandem:shell_execute", { command: "sleep 600" }), answer, answer);
  await send("Install");
  await expect.poll(() => home.processes().join(), SLOW).toContain("sleep 600");
  await send("Use pnpm instead");
  await expect.poll(() => state.conversations[0].turn?.end, SLOW).toBe("finished");
  const sent = JSON.stringify(model.requests.at(-1)?.body);
  expect([sent.match(/Use pnpm instead/g)?.length, sent.includes("still running")]).toEqual([1, true]);
  expect(sent.includes("Tandem broke off")).toBe(name === "gemini" || name === "opencode");
  expect((await transcript()).findLast(({ kind }) => kind !== "note")).toMatchObject({ text: "Switching." });
  expect(home.processes().join()).toContain("sleep 600");
});
