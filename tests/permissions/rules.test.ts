import { expect, test } from "vitest";
import { decide } from "../../src/access/decide.ts";
import { loadCommandReader } from "../../src/access/rules/command-line.ts";
import { suggestRules } from "../../src/access/rules/rules.ts";
import { parseSettings } from "../../src/store/settings-text.ts";

const read = await loadCommandReader();
const ALLOW = ["echo", "ls", "git status", "printf", "grep 'a b'"];

function settingsWith(rules: unknown, approvalMode = "ask") {
  const { values, faults, problems } = parseSettings(JSON.stringify({ codeExecution: { approvalMode, rules } }));
  return { values, problems, faultOf: (key) => faults.get(key) };
}
const judge = (text: string, rules: unknown = { allow: ALLOW }, mode?: string) =>
  decide(settingsWith(rules, mode), { kind: "type-own", text, line: read(text), isSandboxed: true });

test.each([
  "ls",
  "ls -la *.ts ~/x HEAD~1",
  `"ls" 'a b' c\\ d "é 😀"`,
  "git status --short && ls | echo; ls || echo &",
  "(ls && echo)\n# a comment\nls \\\n  -l # another",
  "ls 2>&1 >/dev/null </dev/null",
  `echo "$HOME" $? \${PWD} '$(touch m)' "end$"`,
  'grep "a b" file',
  "printf '%s' -v",
])("the rules allow %j", (text) => {
  expect(judge(text)).toMatchObject({ verdict: "allow", why: expect.stringMatching(/^Your rules? allows? “/) });
});

test.each([
  ["echo $(touch m)", "command substitution"],
  ['echo "`ls`"', "command substitution"],
  ["ls; rm x", "No rule allows “rm x”"],
  ["ls & rm x", "No rule allows “rm x”"],
  ["ls > f", "redirects"],
  ["ls >/dev/null/../f", "redirects"],
  ["PATH=. ls", "changes a variable"],
  ["export PATH=.; ls", "changes a variable"],
  ["printf -v PATH .", "may change a variable"],
  ["git -c core.pager=x status", "No rule allows"],
  ["git statusx", "No rule allows"],
  ["./ls", "No rule allows"],
  ["git $X", "No rule allows"],
  ["ls <<E\nx\nE", "here-document"],
  ["ls <(echo)", "process substitution"],
  ["ls() { echo; }", "defines a function"],
  ["echo ${a:=b} ${a@P}", "syntax"],
  ["echo {Z..a}", "syntax"],
  ["echo {PATH}>/dev/null", "syntax"],
  ["echo $[a]", "syntax"],
  ["for a in b; do ls; done", "syntax"],
  ["ls\u00a0x", "invisible"],
  ["echo 'open", "could not be parsed"],
  // The grammar takes each of these for one command that begins with an allowed word.
  ["echo a\n\\rm x", "could not be parsed"],
  ["ls\\\nblk", "could not be parsed"],
])("%j asks, and says why", (text, why) => {
  expect(judge(text)).toMatchObject({ verdict: "ask", why: expect.stringContaining(why) });
});

const BOTH = { allow: ["git", "ls"], deny: ["git reset --hard"] };

test.each([
  "git reset --hard",
  "ls && git 'reset' --hard HEAD~1",
  "echo $(git reset --hard)",
  "for a in b; do A=1 /usr/bin/git reset --hard >log; done",
  "sudo -u me env A=1 git -C sub reset --hard",
  `bash -lc 'ls; git reset --hard'`,
])("a deny rule refuses %j in every mode", (text) => {
  for (const mode of ["ask", "auto-sandboxed", "auto-all"])
    expect(judge(text, BOTH, mode)).toEqual({ verdict: "refuse", reason: { kind: "deny-rule", rule: BOTH.deny[0] } });
});

test("what only mentions a denied command runs, and what might be one asks", () => {
  for (const text of ["echo git reset --hard", "git reset --soft", "cat <<E\ngit reset --hard\nE"])
    expect(judge(text, BOTH, "auto-all").verdict).toBe("allow");
  expect(judge("git reset $HOW", BOTH).why).toContain("may turn out to be");
  expect(judge("ls\n\\git reset --hard", BOTH, "auto-all").verdict).toBe("ask");
  expect(judge("echo 'open", { allow: ALLOW }, "auto-all").verdict).toBe("allow");
});

test.each([
  `git commit -m "$(cat <<'EOF'\nIt's done (at last)\n\nBody\nEOF\n)"`,
  "cat > a.py <<'EOF'\nprint('a')\nEOF\npython a.py",
  "python - <<EOF | tail -1\nprint(1)\nEOF",
  "A=1 \\\n  B=2 npm test -- \\\n  a.ts 2>&1 | tee log",
  'for f in *.ts; do\n  [ -f "$f" ] && wc -l "${f%.ts}".*\ndone',
  "export A=1\nunset B\nif ! make; then exit $?; fi",
  "find . -name '*.o' -exec ls {} \\; ; echo $((1 + 2))",
  'case "$1" in a | b) echo a ;; *) echo b ;; esac',
  "while read -r a; do echo ${a}; done < <(ls)",
  "curl -s localhost:3000/a?b=c | jq '.[0]' >out.json",
])("deny rules add no card to everyday work such as %j", (text) => {
  expect(judge(text, BOTH, "auto-sandboxed").verdict).toBe("allow");
});

test("in a turn that a terminal started, rules hold only in the sandbox", () => {
  const woken = { kind: "type-own", text: "ls", line: read("ls"), isWoken: true };
  const settings = settingsWith({ allow: ALLOW });
  expect(decide(settings, { ...woken, isSandboxed: true }).verdict).toBe("allow");
  expect(decide(settings, woken)).toMatchObject({ verdict: "ask", why: expect.stringContaining("started this turn") });
});

test("no rule spares a tab of the person's its card", () => {
  const settings = settingsWith({ allow: ALLOW }, "auto-all");
  for (const action of [{ kind: "type-shared", level: "read-run" }, { kind: "type-new" }, { kind: "act-alone" }])
    expect(decide(settings, { ...action, text: "ls", line: read("ls") }).verdict).toBe("ask");
});

test.each([["ls; rm"], ["ls *"], ["ls 'x"], ["A=1 ls"], ['""'], [true], [["ls"]]])(
  "the rule %j is reported, allows nothing, and leaves the others alone",
  (rule) => {
    const allow = [rule, "echo"];
    expect(settingsWith({ allow }).problems).toEqual([expect.stringMatching(/allow rule .* cannot be read/)]);
    for (const text of ["ls", "ls x", "true", String(rule)]) expect(judge(text, { allow }).verdict).toBe("ask");
    expect(judge("echo", { allow }).verdict).toBe("allow");
    expect(judge("echo", { deny: [rule] }, "auto-all").why).toContain("deny rule in the settings cannot be read");
  },
);

test("a deny list that is no list makes every command ask", () => {
  expect(judge("echo", { deny: { rm: true } }, "auto-all").verdict).toBe("ask");
});

test.each([
  ["npm test -- a.ts", ["npm test"]],
  ["cd web && npm run build | tail -5; ls", ["cd", "npm run build", "tail"]],
  ["python -m pytest -q", ["python -m pytest"]],
  ["rm -rf 'my build'", ["rm -rf 'my build'"]],
  ["sudo make install", ["sudo make install"]],
  ["bash -e", []],
  ["rm $FILE", []],
])("for %j, Always allow offers %j", (text, rules) => {
  expect(suggestRules(read(text), ALLOW)).toEqual(rules);
});

test("the longest and deepest commands are judged", () => {
  expect(judge(Array(16_000).fill("ls").join(" && ")).verdict).toMatch(/allow|ask/);
  expect(judge(`${"( ".repeat(20_000)}rm${" )".repeat(20_000)}`).verdict).toBe("ask");
  expect(judge(`echo "${"a".repeat(99_000)}"`).verdict).toBe("allow");
});
