import { expect, test } from "vitest";
import { discreet } from "../../src/doctor/self-test/discretion.ts";

const ADA = { folders: ["C:\\Users\\Ada King", "/Users/ada/Client Work"], names: ["ada", "zoë", "engine-1.local"] };

test.each([
  ["cat: /Users/ada/Client Work/plan.txt: denied", "cat: ‹path›: denied"],
  ["in 'c:\\users\\ada king\\AppData\\x.ps1'", "in '‹path›'"],
  ["/c/Users/Ada King/bin/git and C:/Users/Ada King", "‹path› and ‹path›"],
  ["\\\\server\\share\\file, ~/notes, PATH=/srv/a:/données/b", "‹path›, ‹path›, PATH=‹path›:‹path›"],
  ["at file:///opt/x/a.js (https://registry.example/a)", "at ‹path› (‹path›)"],
  ["ADA@engine-1.local, Zoë, Canada", "‹name›@‹name›, ‹name›, Canada"],
  ["/usr/bin/git >/dev/null, /usr/local/client, ient-x/cut, 1 / 2", "/usr/bin/git >/dev/null, ‹path›, ‹path›, 1 / 2"],
  ["one\r\n  two\x1b[0m\n", "one ⏎ two‹U+001B›[0m"],
  [`${"x ".repeat(198)}/Users/ada/long/path`, `${"x ".repeat(198)}‹pat…`],
])("%j is quoted without what is private", (text, shown) => expect(discreet(text, ADA)).toBe(shown));
