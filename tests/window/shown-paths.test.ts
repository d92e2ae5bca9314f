import { expect, test } from "vitest";
import { asFolder, pathWithin, tildePath } from "../../src/ui/paths.ts";

test.each([
  ["/home/me", "/home/me", "~", "/home/me"],
  ["/home/me/api", "/home/me", "~/api", "api"],
  ["C:\\Users\\me", "C:\\Users\\me", "~", "C:\\Users\\me"],
  ["C:\\Users\\me\\Api\\a.ts", "C:\\Users\\me", "~\\Api\\a.ts", "Api\\a.ts"],
  ["c:/users/ME/Api", "C:\\Users\\me", "~/Api", "Api"],
  ["\\\\server\\me\\api", "\\\\server\\me", "~\\api", "api"],
])("%s is shortened within %s", (path, folder, fromHome, relative) => {
  expect([tildePath(path, folder), pathWithin(path, folder)]).toEqual([fromHome, relative]);
});

test.each([
  ["/home/me2/api", "/home/me"],
  ["/home/ME/api", "/home/me"],
  ["/home/me\\api", "/home/me"],
  ["C:\\Users\\me2", "C:\\Users\\me"],
])("%s is not taken to lie in %s", (path, folder) => {
  expect([tildePath(path, folder), pathWithin(path, folder)]).toEqual([path, path]);
});

test("a folder ends in one slash of its own kind", () => {
  expect(["/", "/api", "C:\\", "C:\\api"].map(asFolder)).toEqual(["/", "/api/", "C:\\", "C:\\api\\"]);
});
