import { expect, test } from "vitest";
import { mentionsIn, writeMention } from "../../src/ui/chat/attachments/mention-syntax.ts";
import { PathIndex } from "../../src/ui/chat/attachments/path-index.ts";

test("thousands of loose matches do not crowd out a close one, as letters are typed and deleted", () => {
  const loose = Array.from({ length: 5000 }, (_, index) => `user/list-${index}.ts`);
  const index = new PathIndex([...loose, "deep/down/User-List.ts", "deep/down/in/userlist.ts"].join("\n"));
  expect(index.find("", 5)).toEqual(["user/", "deep/"]);
  expect(index.find("user", 1)).toEqual(["user/"]);
  expect(index.find("userlist", 2)).toEqual(["deep/down/in/userlist.ts", "deep/down/User-List.ts"]);
  expect(index.find("userlistq", 2)).toEqual([]);
  expect(index.find("user/list-4999", 1)).toEqual(["user/list-4999.ts"]);
});

test("a mention is read back as it was written, and an address or code holds none", () => {
  const names = ["src/a.ts", "my notes.md", 'say "hi".txt', "app/(shop)/", "odd.", "日本語.md"];
  expect(mentionsIn(`See ${names.map(writeMention).join(", ")}.`)).toEqual(names);
  expect(mentionsIn("pat@example.test `x @a.ts`\n```\n@app.get\n```\n(@b.ts)")).toEqual(["b.ts"]);
});
