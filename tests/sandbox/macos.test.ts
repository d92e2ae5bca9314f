// The profile, as a stand-in for sandbox-exec reads it. macos-work.test.ts runs shells under it.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { seatbeltProfile } from "../../src/sandbox/macos/profile.ts";
import { planPolicy } from "../../src/sandbox/policy/policy.ts";
import { preparePaths } from "../../src/store/paths.ts";
import { makeHome } from "../support/home.ts";
import { SANDBOX_EXEC } from "../support/macos/system.ts";

async function plan(network: boolean, name = "api", privateFile?: string) {
  const home = makeHome({ files: privateFile ? { [privateFile]: "" } : {} });
  const readablePaths = privateFile ? [join(home.path, privateFile)] : [];
  const env = { ...home.env, ...(privateFile && { KUBECONFIG: readablePaths[0] }) };
  const folder = join(home.path, name);
  execFileSync("git", ["init", "-q", folder], { env: home.env });
  const request = { folder, wasReal: true, network, readablePaths, writablePaths: [], env };
  const policy = await planPolicy({ ...request, ownFolders: [home.data], cachesFolder: join(home.data, "caches") });
  const places = { temporary: ["/t/own"], provided: "/t/host", sharedPrefixes: ["/t/"], mailbox: `${home.data}/shell` };
  /** Those of the questions that the profile allows. */
  const allowed = (...questions: string[]) => {
    const args = ["-D", "TTY=/dev/ttys001", "-p", seatbeltProfile(policy, places), "--ask"];
    const asked = questions.map((question) => question.replace("~", home.path));
    const verdicts = execFileSync(SANDBOX_EXEC, [...args, ...asked], { encoding: "utf8" }).split("\n");
    return questions.filter((_, index) => verdicts[index] === "allow");
  };
  return { allowed };
}

const asking = (question: string, values: string[]) => values.map((value) => `${question}=${value}`);

test("it tells what the machine is, and nothing about a process outside", async () => {
  const { allowed } = await plan(true);
  const needed = [
    ...asking("sysctl-read:sysctl-name", ["hw.ncpu", "hw.optional.arm.FEAT_AES", "kern.osrelease", "kern.boottime"]),
    ...asking("sysctl-read:sysctl-name", ["kern.hostname", "vm.loadavg", "net.routetable.0.0.3.0", "sysctl.oidfmt.6"]),
    "process-info-pidinfo:target=same-sandbox",
    "signal:target=same-sandbox",
  ];
  const barred = [
    ...asking("sysctl-read:sysctl-name", ["kern.procargs", "kern.procargs2", "kern.procargs2.501", "kern.proc.all"]),
    "process-info-pidinfo:target=others",
    "process-info-pidfdinfo:target=others",
    "signal:target=others",
  ];
  expect(allowed(...needed, ...barred)).toEqual(needed);
});

test("the keychain, the clipboard, the display, launching and writing by fcntl are out of reach", async () => {
  const { allowed } = await plan(true);
  const services = ["SecurityServer", "pasteboard.1", "windowserver.active", "coreservices.launchservicesd"];
  expect(
    allowed(
      ...services.map((name) => `mach-lookup:global-name=com.apple.${name}`),
      "mach-lookup:xpc-service-name=com.apple.any",
      ...asking("system-fcntl:fcntl-command", ["80", "110", "3"]),
    ),
  ).toEqual(["system-fcntl:fcntl-command=3"]);
});

test("a Mac's browsers, keychains and saved terminals cannot be read, nor another terminal", async () => {
  const { allowed } = await plan(true);
  const hidden = [
    ...["Keychains/login.keychain-db", "Application Support/Google/Chrome/Default/Cookies", "Caches/Firefox/a"],
    ...["Saved Application State/com.apple.Terminal.savedState", "Application Support/Slack/Cookies"],
  ].map((name) => `~/Library/${name}`);
  const shown = asking("file-read-data:path", ["~/Library/Caches/ms-playwright", "/dev/ttys001"]);
  expect(allowed(...shown, ...asking("file-read-data:path", [...hidden, "/dev/ttys002"]))).toEqual(shown);
});

test("Network Isolation also closes the services that would use the network for it", async () => {
  const outward = [
    "network-outbound:ip=",
    "network-bind:ip=",
    "network-outbound:path=/private/var/run/mDNSResponder",
    ...asking("mach-lookup:global-name", ["com.apple.trustd.agent", "com.apple.dnssd.service"]),
  ];
  const [own, docker] = asking("network-outbound:path", ["/t/own/a.sock", "/private/var/run/docker.sock"]);
  expect((await plan(true)).allowed(own, docker, ...outward)).toEqual([own, ...outward]);
  expect((await plan(false)).allowed(own, docker, ...outward)).toEqual([own]);
});

test("a folder's name cannot add to the profile", async () => {
  const name = 'a")) (allow default) \\';
  const { allowed } = await plan(true, name);
  const [inside, beside] = asking("file-write-create:path", [`~/${name}/new`, "~/new"]);
  expect(allowed(inside, beside)).toEqual([inside]);
});

test("the probe asks a Mac for a process's environment through sysctl, and tells a refusal from a failure", async () => {
  const { default: koffi } = await vi.importActual<typeof import("koffi")>("koffi");
  const sysctl = (name: unknown, count: number, answer: unknown, size: unknown) => {
    const isAllowed = koffi.decode(name, "int", count).join() === "1,49,501";
    koffi.encode(answer, "uint8_t", [...Buffer.from("node\0KEY=value-and-stale-bytes")], 30);
    koffi.encode(size, "size_t", 14);
    return isAllowed ? 0 : -1;
  };
  // The arguments still make their way through C, by the declaration that the product gives.
  const func = (declaration: string) => {
    const type = koffi.proto(declaration.replace("sysctl", `sysctl${load.mock.calls.length}`));
    const pointer = koffi.register(sysctl, koffi.pointer(type));
    onTestFinished(() => koffi.unregister(pointer));
    return (...args: unknown[]) => koffi.call(pointer, type, ...args);
  };
  const load = vi.fn(() => ({ func }));
  vi.doMock("koffi", () => ({ default: { load } }));
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  onTestFinished(() => void vi.restoreAllMocks());
  vi.spyOn(process, "platform", "get").mockReturnValue("darwin");
  const reach = (pid: number) => {
    vi.spyOn(process, "argv", "get").mockReturnValue(["node", "reach.js", `--process=${pid}`]);
    vi.resetModules();
    return import("../../src/sandbox/reach.ts");
  };
  await reach(501);
  await reach(502);
  expect(log.mock.calls).toEqual([["node\nKEY=value"], [""]]);
  load.mockImplementation(() => {
    throw new Error("no such library");
  });
  await expect(reach(501)).rejects.toThrow("no such library");
});

test("on macOS the caches are in ~/Library/Caches, hidden, and those of an earlier version move there", () => {
  const home = makeHome({ files: { "Library/Application Support/tandem/caches/project/npm/a": "kept" } });
  const [config, data, cache] = ["Preferences", "Application Support", "Caches"].map((name) =>
    join(home.path, "Library", name, "tandem"),
  );
  mkdirSync(join(home.path, "Library/Caches"));
  const usual = { config, data, cache };
  expect(preparePaths(undefined, { platform: "linux", usual }).caches).toBe(join(data, "caches"));
  const chosen = preparePaths(home.data, { platform: "darwin", usual });
  expect([chosen.caches, existsSync(cache)]).toEqual([join(home.data, "caches"), false]);

  const paths = preparePaths(undefined, { platform: "darwin", usual });
  expect([paths.caches, paths.database]).toEqual([cache, join(data, "tandem.db")]);
  expect(home.read("Library/Caches/tandem/project/npm/a")).toBe("kept\n");
  for (const { ownFolders } of [paths, chosen]) expect(ownFolders).toContain(cache);
});

test("a private file in the project that is opened to read cannot be written", async () => {
  const { allowed } = await plan(true, "api", "api/ops/kube");
  const needed = ["file-read-data:path=~/api/ops/kube", "file-write-create:path=~/api/ops/other"];
  const barred = ["file-write-data:path=~/api/ops/kube", "file-write-unlink:path=~/api/ops"];
  expect(allowed(...needed, ...barred)).toEqual(needed);
});
