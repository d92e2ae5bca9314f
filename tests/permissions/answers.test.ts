import { expect, test } from "vitest";
import { Approvals } from "../../src/access/approvals.ts";
import { Problem } from "../../src/common/problem.ts";

const CHOICES = [
  { id: "once", label: "Once" },
  { id: "always", label: "Always" },
];

function show(card, terms) {
  const approvals = new Approvals(true);
  const reply = approvals.request({ text: "ls", ...card }, new AbortController().signal, terms);
  const [{ id }] = approvals.all;
  return { reply, answer: (approved, details) => approvals.answer(id, approved, details) };
}

test.each([
  [{ choices: CHOICES }, true, undefined, { answer: "approved", choice: "once" }],
  [{ choices: CHOICES }, true, { choice: "always" }, { answer: "approved", choice: "always" }],
  [{ isEditable: true }, true, { text: "ls -l" }, { answer: "approved", text: "ls -l" }],
  [{}, true, { text: "ls" }, { answer: "approved" }],
  [{ choices: CHOICES }, false, { choice: "always", reason: "no" }, { answer: "denied", reason: "no" }],
])("a card %j answered %s with %j", async (card, approved, details, expected) => {
  const { reply, answer } = show(card);
  answer(approved, details);
  expect(await reply).toEqual(expected);
});

test("an answer that the card cannot take leaves it waiting", async () => {
  const accept = () => {
    throw new Problem("Not that.");
  };
  const { reply, answer } = show({ choices: CHOICES }, { accept });
  expect(() => answer(true, { choice: "other" })).toThrow("does not offer");
  expect(() => answer(true, { text: "rm x" })).toThrow("cannot be edited");
  expect(() => answer(true)).toThrow("Not that.");
  answer(false);
  expect(await reply).toEqual({ answer: "denied" });
});
