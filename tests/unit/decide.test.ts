import { expect, test } from "vitest";
import { decide } from "../../src/access/decide.ts";
import { MASK } from "../../src/access/masking/masker.ts";

const MODES = ["ask", "auto-sandboxed", "auto-all"];
const settings = (approvalMode: string, enabled = true) => ({
  values: { "codeExecution.approvalMode": approvalMode, "codeExecution.enabled": enabled },
});
/** The reason in each approval mode, or "allow". */
const inEachMode = (action, enabled = true) =>
  MODES.map((mode) => decide(settings(mode, enabled), action)).map(({ reason = "allow" }) => reason.kind ?? reason);

test.each(["type-own", "write-file"])("%s asks by the approval mode and the sandbox", (kind) => {
  expect(inEachMode({ kind, isSandboxed: true })).toEqual(["approval-mode", "allow", "allow"]);
  expect(inEachMode({ kind, isSandboxed: false })).toEqual(["not-sandboxed", "not-sandboxed", "allow"]);
});

test("a shell that has yet to start counts as not sandboxed", () => {
  expect(inEachMode({ kind: "type-own", text: "ls" })[1]).toBe("not-sandboxed");
});

test.each([
  [{ kind: "type-shared", text: "ls", level: "read-run" }, true, "persons-tab"],
  [{ kind: "type-shared", text: "ls", level: "read" }, true, "read-only"],
  [{ kind: "type-shared", text: "ls", level: "read-run" }, false, "disabled"],
  [{ kind: "type-own", text: "ls", isSandboxed: true }, false, "disabled"],
  [{ kind: "read-own" }, false, "disabled"],
  [{ kind: "read-tmux" }, true, "tmux-off"],
  [{ kind: "type-own", text: `KEY=${MASK}`, isSandboxed: true }, true, "contains-mask"],
  [{ kind: "type-shared", text: `KEY=${MASK}`, level: "read-run" }, true, "contains-mask"],
])("no approval mode changes the answer to %j", (action, enabled, reason) => {
  expect(inEachMode(action, enabled)).toEqual([reason, reason, reason]);
});
