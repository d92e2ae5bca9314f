import { test } from "vitest";
import { doMainJob } from "./main-job.ts";

test.for(["Anthropic", "OpenAI-compatible server"])("a new user shares a shell with the agent, on %s", (provider) =>
  doMainJob(provider),
);
