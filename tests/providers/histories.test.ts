import { existsSync, readFileSync, rmSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { SONNET, startWith, switchTo } from "../support/models/app.ts";
import { latch, type Reply, run, say, use } from "../support/models/server.ts";
import { connectWindow } from "../support/window-client.ts";

const SEED = Number(process.env.TANDEM_TEST_SEED ?? 1);
const RUNS = Number(process.env.TANDEM_TEST_RUNS ?? 1);
const MODELS: [named: string, path?: string][] = [
  [SONNET],
  ["openai/gpt-5.5"],
  ["google/gemini-pro-latest"],
  ["openrouter/anthropic/claude-sonnet-5.5"],
  ["ollama/scripted"],
  ["anthropic/claude-haiku-4-5"],
  ["anthropic/glm-5"],
  ["compatible/gpt-4.1", "openai"],
  ["compatible/openai/gpt-oss-120b", "groq"],
  ["compatible/deepseek-v4-pro", "deepseek"],
  ["compatible/gemini-3-pro-preview", "gemini"],
  ["compatible/devstral-medium-latest", "mistral"],
];
const FOLDERS = ["api", "web"];
/** The last is no setting, under which the whole history fits again. */
const CONTEXTS = [6000, 14_000, 25_000, 0];
const LOG = Array.from({ length: 700 }, (_, line) => `entry number ${line}`).join("\n");
const READ = { name: "file_read", input: { path: "log.txt" }, note: "Reading the log." };

type World = Awaited<ReturnType<typeof startWith>>;
/** `goOn` starts the turn with "Continue", not with a message. `pick` settles whatever else is open. */
interface Move {
  goOn: boolean;
  thinks: boolean;
  pick: number;
}

async function begin(world: World, { goOn, thinks }: Move, ...replies: Reply[]) {
  const { model, calls, conversationId, send, transcript } = world;
  const canGoOn = (await transcript()).at(-1)?.kind === "notice";
  model.play(...replies.map((reply) => ({ ...reply, thinks })));
  expect(await (goOn && canGoOn ? calls.resumeTurn({ conversationId }) : send("Go on."))).toEqual({ ok: true });
}

const lastSent = ({ model }: World) => JSON.stringify(model.requests.at(-1)?.body);
const folderOf = ({ state, conversationId }: World) =>
  state.conversations.find(({ id }) => id === conversationId).folder;

async function finish(world: World, move: Move, ...replies: Reply[]) {
  await begin(world, move, ...replies, say("Done."));
  await world.idle();
  expect(world.model.refused).toEqual([]);
  expect((await world.transcript()).at(-1)).toMatchObject({ text: "Done." });
  const notes = `${folderOf(world)}/AGENTS.md`;
  if (existsSync(notes)) expect(lastSent(world)).toContain(readFileSync(notes, "utf8").trim());
}

async function cardOf({ state, model }: World) {
  await expect.poll(() => state.approvals.length + model.refused.length).toBeGreaterThan(0);
  expect(model.refused).toEqual([]);
  return state.approvals[0].id;
}

/** Leaves a turn waiting: for the model to begin, in its reasoning, in its text, or at the second of three calls. */
async function hang(world: World, move: Move) {
  const { model, transcript } = world;
  const never = latch().opened;
  const calls = [READ, { ...run("true").calls[0], note: "Now a command." }, READ];
  const kind = move.pick % 4;
  const count = model.requests.length;
  await begin(world, move, [{ after: never }, say(never), say("So far", never), { calls }][kind]);
  await expect.poll(() => model.requests.length + model.refused.length).toBeGreaterThan(count);
  expect(model.refused).toEqual([]);
  if (kind === 2) await expect.poll(async () => (await transcript()).at(-1)?.text).toBe("So far");
  if (kind === 3) await cardOf(world);
}

async function answerCard(world: World, move: Move, approved: boolean) {
  await begin(world, move, run("echo ran"), say("Done."));
  await world.calls.answerApproval({ approvalId: await cardOf(world), approved });
  await world.idle();
}

const ACTIONS: Record<string, (world: World, move: Move) => Promise<unknown>> = {
  talk: (world, move) => finish(world, move),
  work: (world, move) => finish(world, move, { say: ["Looking."], calls: [READ, READ] }, { calls: [READ] }),
  blunder: (world, move) =>
    finish(world, move, use("file_read", '{"path": "lo'), { ...use("no.such tool"), say: ["\n"] }),
  approve: (world, move) => answerCard(world, move, true),
  deny: (world, move) => answerCard(world, move, false),
  async stop(world, move) {
    await hang(world, move);
    await world.calls.stopTurn({ conversationId: world.conversationId });
    await world.idle();
  },
  async crash(world, move) {
    await hang(world, move);
    await world.app.stop("SIGKILL");
    world.app = await startApp(world.home, ["--no-open"]);
    Object.assign(world, await connectWindow(world.app.link));
    expect((await world.transcript()).at(-1)).toMatchObject({ cause: "interrupted" });
    // Otherwise a later move goes on, perhaps after some other change.
    if (move.goOn) await finish(world, move);
  },
  async falter(world, move) {
    const endings: Reply[] = [
      { ...say("Half"), calls: [READ], cut: "drop" },
      { ...say("Half"), cut: "close" },
      say(),
      { fail: { status: 404, message: "No such model." } },
    ];
    await begin(world, move, { calls: [READ] }, endings[move.pick % endings.length]);
    await world.idle();
  },
  async cd(world) {
    const path = FOLDERS.map((name) => `${world.home.path}/${name}`).find((other) => other !== folderOf(world));
    await world.calls.setFolder({ conversationId: world.conversationId, path });
    await expect.poll(() => folderOf(world)).toBe(path);
  },
  async editNotes({ home }, { pick }) {
    for (const folder of FOLDERS)
      if (pick % 4 === 0) rmSync(`${home.path}/${folder}/AGENTS.md`, { force: true });
      else home.write(`${folder}/AGENTS.md`, `Rule ${pick}.`);
  },
  resize: ({ calls }, { pick }) => calls.changeSetting({ key: "models.contextTokens", value: CONTEXTS[pick % 4] }),
  async trim(world, move) {
    await ACTIONS.resize(world, { ...move, pick: move.pick % 3 });
    await ACTIONS.work(world, move);
    expect(lastSent(world)).toMatch(/left out to fit the context|A summary\./);
  },
  switchModel: (world, { pick }) => switchTo(world, world.model, ...MODELS[pick % MODELS.length]),
};

const move = fc.record({ goOn: fc.boolean(), thinks: fc.nat(3).map(Boolean), pick: fc.nat(1000) });
/** Every action comes once in each conversation, and some more often. */
const NAMES = [...Object.keys(ACTIONS), "stop", "cd", "editNotes", "switchModel"];
const conversation = fc.tuple(
  fc.shuffledSubarray(NAMES, { minLength: NAMES.length }),
  fc.array(move, { minLength: NAMES.length, maxLength: NAMES.length }),
);
const cases = fc
  .sample(fc.noBias(conversation), { seed: SEED, numRuns: RUNS * MODELS.length })
  .map(([names, moves], index) => ({ index, first: MODELS[index % MODELS.length], names, moves }));

test.each(cases)(`no request is refused in conversation $index of seed ${SEED}`, async ({ first, names, moves }) => {
  const files = { "api/log.txt": LOG, "web/log.txt": LOG, "api/AGENTS.md": "Be kind." };
  const world = await startWith(first[0], first[1], { files, settings: { codeExecution: { approvalMode: "ask" } } });
  const plain = { goOn: true, thinks: true, pick: 0 };
  await ACTIONS.work(world, plain);
  for (const [at, name] of names.entries()) {
    await ACTIONS[name](world, moves[at]).catch((error) => {
      throw new Error(`After ${names.slice(0, at + 1)}, with ${JSON.stringify(moves[at])}`, { cause: error });
    });
  }
  // The history has to suit the model that began it, too.
  await switchTo(world, world.model, ...first);
  await ACTIONS.work(world, plain);
  expect(world.model.dropped).toEqual([]);
});
