import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { macSandbox, seatbeltProfile } from "../../src/sandbox/macos/seatbelt.ts";
import { planPolicy } from "../../src/sandbox/policy/policy.ts";
import { makeHome } from "../support/home.ts";

// These check the text of the profile. Nothing here runs sandbox-exec.
async function plan(network: boolean, name = "api") {
  const home = makeHome();
  const folder = join(home.path, name);
  execFileSync("git", ["init", "-q", folder], { env: home.env });
  const places = { ownFolders: [home.data], cachesFolder: join(home.data, "caches") };
  const policy = await planPolicy({
    folder,
    wasReal: true,
    network,
    readablePaths: [],
    writablePaths: [],
    env: home.env,
    ...places,
  });
  const rules = seatbeltProfile(policy, `${home.data}/run/tmp`, `${home.data}/run/shell`)
    .replaceAll(home.path, "~")
    .split("\n");
  return { policy, rules, at: (text: string) => rules.findIndex((rule) => rule.includes(text)) };
}

test("the profile denies by default, and each narrower rule follows the wider one that it overrides", async () => {
  const { rules, at } = await plan(true);
  expect(rules.slice(0, 2)).toEqual(["(version 1)", "(deny default)"]);
  for (const [wider, narrower] of [
    ["pseudo-tty file-read*", '(deny file-read* file-write* (subpath "~/.ssh"))'],
    ["pseudo-tty file-read*", '(deny file-read* file-write* (subpath "~/Library/Keychains"))'],
    ['(deny file-read* file-write* (subpath "~/app"))', '(allow file-read* file-write* (subpath "~/app/run/tmp"))'],
    ['(deny file-read* file-write* (subpath "~/app"))', '(allow file-read* (subpath "~/app/run/shell"))'],
    [
      '(allow file-read* file-write* (subpath "~/api/.git"))',
      '(deny file-write* (subpath "~/api/.git/config") (subpath "~/api/.git/hooks") (subpath "~/api/.git/commondir")',
    ],
    [
      '(allow file-read* file-write* (subpath "~/api"))',
      '(deny file-write-unlink (literal "~/api/.git") (literal "~/api")',
    ],
    ['(deny file-read* (regex #"^/dev/ttys"))', '(literal (param "TTY"))'],
  ]) {
    expect(at(wider), wider).toBeGreaterThan(1);
    expect(at(narrower), narrower).toBeGreaterThan(at(wider));
  }
  expect(rules.filter((rule) => /^\(allow [^(]*file-write[^(]*(\)|\(subpath "~"\))/.test(rule))).toEqual([]);
});

test("Network Isolation leaves only the sockets in the private temporary folder", async () => {
  const networkRules = async (network: boolean) =>
    (await plan(network)).rules.filter((rule) => rule.includes("network-"));
  expect(await networkRules(false)).toEqual([
    '(allow network-bind network-inbound network-outbound (subpath "~/app/run/tmp"))',
  ]);
  expect((await networkRules(true)).join()).toContain('(remote ip "*:*")');
});

test("a folder's name cannot add to the profile, which travels as one argument", async () => {
  const { policy, at } = await plan(true, 'a")) (allow default) \\');
  expect(at(String.raw`(subpath "~/a\")) (allow default) \\")`)).toBeGreaterThan(0);
  const launch = { program: "/bin/zsh", args: ["-i"], cwd: "/", env: {} };
  const { args } = macSandbox(policy, { temporary: "/t", files: "/f" }).wrap(launch, "/m");
  expect(args.slice(3)).toEqual([expect.stringMatching(/^\(version 1\)\n/), "/bin/zsh", "-i"]);
});
