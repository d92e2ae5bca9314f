import fc from "fast-check";
import { expect, test } from "vitest";
import { describeChange } from "../../src/access/files/diff.ts";

const lines = (maxLength: number) => fc.array(fc.constantFrom("a", "b", "c", ""), { maxLength });
const textOf = (all: string[]) => all.map((line) => `${line}\n`).join("");

test("a diff, applied at its line numbers, turns the old text into the new", async () => {
  await fc.assert(
    fc.asyncProperty(lines(10), lines(8), lines(8), lines(10), async (head, old, fresh, tail) => {
      const [before, after] = [old, fresh].map((middle) => [...head, ...middle, ...tail]);
      const { hunks } = await describeChange("a", textOf(before), textOf(after));
      const patched = [...before];
      for (const { oldStart, newStart, lines: signed } of hunks) {
        const side = (other: string) => signed.filter((line) => line[0] !== other).map((line) => line.slice(1));
        expect(before.slice(oldStart - 1, oldStart - 1 + side("+").length)).toEqual(side("+"));
        patched.splice(newStart - 1, side("+").length, ...side("-"));
      }
      expect(patched).toEqual(after);
    }),
    { numRuns: 1000 },
  );
});
