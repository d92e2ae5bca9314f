import fs from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { attempt } from "../../src/common/problem.ts";
import { makeHome } from "../support/home.ts";
import { isSafe, pictureOf, recordProject } from "./project.ts";

const seed = Number(process.env.TANDEM_TEST_SEED ?? 1);
const numRuns = Number(process.env.TANDEM_TEST_RUNS ?? 40);
const FIRST = ["a", "b", "d/a", "d/e/a", "secret.env"];
const path = fc.constantFrom(...FIRST, "a", "d/a", "c", "d", "d/e", "a/x");
const kind = fc.constantFrom("write", "edit", "edit", "edit", "remove", "move", "chmod", "link", "folder", "unignore");
const operation = fc.record({ kind, path, to: path, line: fc.nat(19) });
const step = fc.record({ isAgent: fc.boolean(), operations: fc.array(operation, { minLength: 1, maxLength: 3 }) });

const lines = (name: string) => Array.from({ length: 20 }, (_, index) => `${name} ${index}\n`).join("");

/** `mark` is text that nothing else has. An operation that makes no sense just then does nothing. */
function perform(root: string, { kind, path, to, line }, mark: string) {
  const [from, target] = [join(root, path), join(root, to)];
  const isLink = fs.lstatSync(from, { throwIfNoEntry: false })?.isSymbolicLink();
  if (kind === "remove") return fs.rmSync(from, { recursive: true });
  // A secret that is moved is no longer where it was left out, and no checkpoint could put it back.
  if (kind === "move") return path === "secret.env" || to === "secret.env" || fs.renameSync(from, target);
  if (kind === "unignore") return fs.writeFileSync(join(root, ".gitignore"), line % 2 ? "" : "*.env\nd\n");
  if (isLink) return;
  if (kind === "chmod") return fs.chmodSync(from, line % 2 ? 0o700 : 0o755);
  if (kind === "edit")
    return fs.writeFileSync(from, fs.readFileSync(from, "utf8").split("\n").with(line, mark).join("\n"));
  fs.mkdirSync(dirname(from), { recursive: true });
  if (kind === "folder") return fs.mkdirSync(from);
  return kind === "link" ? fs.symlinkSync(`nowhere-${line}`, from) : fs.writeFileSync(from, lines(mark));
}

const withoutFolders = (picture) =>
  Object.fromEntries(Object.entries<string>(picture).filter(([, text]) => !text.startsWith("4")));
const marksIn = (picture): string[] => [
  ...new Set(
    Object.values(picture)
      .join()
      .match(/<person \d+>/g),
  ),
];

test(`no undo loses content, whatever both parties do (seed ${seed})`, async () => {
  const home = makeHome();
  const seen = new Set<string>();
  let run = 0;
  const property = fc.asyncProperty(
    fc.array(step, { minLength: 3, maxLength: 8 }),
    fc.boolean(),
    async (steps, ticksAll) => {
      const root = join(home.project, `${run++}`);
      for (const name of FIRST) home.write(`api/${run - 1}/${name}`, lines(name));
      fs.writeFileSync(join(root, ".gitignore"), "*.env\n");
      const { agent, undoAll, recorder } = recordProject(home, {}, root);
      const picture = () => withoutFolders(pictureOf(root));
      const first = picture();
      const touched = { agent: new Set<string>(), person: new Set<string>() };
      let count = 0;
      for (const { isAgent, operations } of steps) {
        const who = isAgent ? "agent" : "person";
        const before = pictureOf(root);
        const act = () => operations.map((one) => attempt(() => perform(root, one, `<${who} ${count++}>`)));
        await (isAgent ? agent(act) : act());
        const after = pictureOf(root);
        for (const key of Object.keys({ ...before, ...after })) if (before[key] !== after[key]) touched[who].add(key);
      }
      const last = picture();
      const undone = await undoAll(ticksAll ? () => true : isSafe);
      const now = picture();
      for (const { effect } of undone.steps) seen.add(effect);

      const isNear = (key: string, keys: Set<string>) =>
        [...keys].some((other) => `${key}/`.startsWith(`${other}/`) || other.startsWith(`${key}/`));
      const isAllCovered =
        undone.notes.length === 0 && !touched.agent.has(".gitignore") && !touched.person.has(".gitignore");
      for (const key of Object.keys({ ...first, ...last, ...now })) {
        if (!touched.agent.has(key)) expect(now[key], `${key}, which the agent never touched`).toBe(last[key]);
        else if (isAllCovered && key !== "secret.env" && !isNear(key, touched.person))
          expect(now[key], `${key}, which only the agent touched`).toBe(first[key]);
      }
      if (!touched.agent.has("secret.env") && !touched.person.has("secret.env"))
        expect(now["secret.env"]).toBe(first["secret.env"]);
      // Unless the preview asked or warned, all that the person wrote is still in the folder.
      if (undone.steps.every(isSafe) && isAllCovered && Object.keys(undone.failures).length === 0)
        expect(marksIn(now)).toEqual(expect.arrayContaining(marksIn(last)));
      // And whatever was ticked, nothing is gone for good.
      await recorder.exclusively(() => (recorder.ledger.has("one") ? recorder.collectGarbage() : Promise.resolve()));
      await undone.takeBack();
      expect(picture()).toEqual(last);
      recorder.scanner.close();
    },
  );
  await fc.assert(property, { seed, numRuns });
  expect([...seen]).toEqual(expect.arrayContaining(["delete", "overwrite", "recreate", "restore"]));
}, 600_000);
