import { existsSync, readdirSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { settingsWithoutSecrets } from "../../../src/sandbox/policy/stripped-settings.ts";
import { matching } from "../../support/dock.ts";
import { CLI, makeHome } from "../../support/home.ts";
import { connectMcp } from "../../support/mcp.ts";
import { greeter, openSandbox, prepareSandbox, USERS } from "../../support/sandbox.ts";

/** A `bwrap` that will not make the layer's namespaces. */
const NO_LAYER = '#!/bin/sh\ncase "$*" in *--cap-add*) echo "not here" >&2; exit 1;; esac\nexec /usr/bin/bwrap "$@"';

const layersIn = (data: string) =>
  readdirSync(join(data, "caches")).flatMap((name) => (name.endsWith(".layer") ? join(data, "caches", name) : []));

describe.each(USERS)("as %s", (user) => {
  test("a project's shells share one lasting layer, which neither the home nor another project sees", async () => {
    const files = { ".tool, a:b/config": "mine", "other/.keep": "" };
    const { start, home, outside } = prepareSandbox(user, { files, prepare: "mkdir .tool" });
    const [first, second] = await Promise.all([start(), start()]);
    await Promise.all([first.succeeds("true"), second.fails("cat ~/.tool/new")]);
    expect(await first.run("echo made >~/.tool/new; echo more >>~/.tool,*/config")).toMatchObject({
      exit_code: 0,
      message: matching(/does not reach the person's real home/),
    });
    expect(await second.succeeds("cat ~/.tool/new ~/.tool,*/config")).toBe("made\nmine\nmore");
    await first.client.close();
    expect(await second.succeeds("echo again >>~/.tool/new; cat ~/.tool/new")).toBe("made\nagain");
    await second.client.close();
    expect(await (await start()).succeeds("cat ~/.tool/new")).toBe("made\nagain");
    expect(outside("ls .tool; cat .tool,*/config")).toBe("mine");
    if (user !== "root" || process.getuid?.() !== 0) return;
    const other = await connectMcp({ ...home, project: join(home.path, "other") }, ["--headless"]);
    expect(await other.call("shell_execute", { command: "ls ~/.tool" })).toMatchObject({ exit_code: 0, output: "" });
  });

  test("the person's later changes show, and their later credentials and sockets do not", async () => {
    const { succeeds, fails, run, outside, home } = await openSandbox(user, { files: { ".config/tool/a": "one" } });
    await fails("cat ~/.config/tool/a ~/.config/tool/b ~/.config/gh/hosts.yml ~/.cache/c");
    outside(`sed -i s/one/two/ .config/tool/a; echo three >.config/tool/b; mkdir -p .config/{gh,git} .cache/huggingface .cargo; echo four >.cache/c
      echo private-text | tee .config/gh/hosts.yml .config/git/credentials .cache/huggingface/token .cargo/credentials.toml`);
    expect(await succeeds("cat ~/.config/tool/{a,b} ~/.cache/c")).toBe("two\nthree\nfour");
    const search = "grep -rs 'private[-]text' ~/.config ~/.cache ~/.cargo; true";
    expect(await succeeds(search)).toBe("");
    expect(await succeeds(`mkdir ~/.config/gh; mv ~/.config/git ~/.config/moved; rmdir ~/.config/gh; ${search}`)).toBe(
      "",
    );
    await fails(await greeter(join(home.path, ".config/tool/later.sock")));

    outside("rm -r .cache; mkdir .cache; echo five >.cache/c");
    expect(await succeeds("cat ~/.cache/c")).toBe("five");

    await succeeds("echo private-copy >~/.config/tool/a");
    outside("echo newer >.config/tool/a");
    await run("exit");
    expect(await succeeds("cat ~/.config/tool/a")).toBe("newer");
  });

  test.each([true, false])(
    "a path that another Tandem grants opens in the running shell (layer: %s)",
    async (layer) => {
      const { succeeds, fails, home } = await openSandbox(user, {
        prepare: "git init -q lib; mkdir .aws; echo shown >.aws/config",
        programs: layer ? undefined : { bwrap: NO_LAYER },
      });
      await fails("plain=1; touch ~/lib/a");
      const grant = (name: string, access: string) => ({
        id: name,
        path: join(home.path, name),
        access,
        scope: "project",
        holder: home.project,
      });
      home.write(
        "app/permissions/granted-paths.json",
        `\uFEFF${JSON.stringify([grant("lib", "write"), grant(".aws", "read")])}\r`,
      );
      expect(await succeeds("touch ~/lib/a && cat ~/.aws/config && echo $plain")).toBe("shown\n1");
      for (const attempt of [
        "touch ~/lib/.git/hooks/a",
        "touch ~/.aws/a",
        "touch ~/a",
        "unshare -rm umount ~/lib/.git/hooks",
      ])
        await fails(attempt);
    },
  );

  test("a hidden folder that no one has heard of is made when a command misses it, and a hidden file is not", async () => {
    const { succeeds, fails, run, home } = await openSandbox(user);
    const make = `node -e 'fs.mkdirSync(os.homedir() + "/.novel", { recursive: true })' && echo kept >~/.novel/a`;
    expect((await fails(`plain=1; ${make}`)).message).toMatch(/sandbox was the cause.*\.novel.*Run the command again/);
    expect(await succeeds(`${make}; echo $plain`)).toBe("1");
    expect((await fails("touch ~/.novelrc")).message).toMatch(/sandbox may be the cause/);
    await run("exit");
    expect(await succeeds("cat ~/.novel/a; ls -d ~/.novel*")).toBe(`kept\n${home.path}/.novel`);
    expect(existsSync(join(home.path, ".novel"))).toBe(false);
  });
});

test("what is masked leaves no broken name, so the hidden folders can be walked and cleared", async () => {
  const { succeeds } = await openSandbox("root", { files: { ".cache/tool/a": "one" } });
  expect(
    await succeeds("ls -lRA ~/.cache ~/.config ~/.local ~/.var >/dev/null && rm -r ~/.cache/* && ls -A ~/.cache"),
  ).toBe("");
});

test("tools that keep to the XDG folders find their files there, and not their credentials", async () => {
  const { home, start } = prepareSandbox("root", {
    prepare: `mkdir -p .local/share/{cargo,gem}; cd .local/share; echo shown | tee cargo/config.toml gem/a
      echo private-text | tee cargo/credentials.toml gem/credentials`,
  });
  home.env.CARGO_HOME = join(home.path, ".local/share/cargo");
  const { succeeds } = await start();
  // RubyGems would prefer a ~/.gem, however empty.
  expect(await succeeds("test ! -e ~/.gem && cat $CARGO_HOME/* ~/.local/share/gem/*")).toBe("shown\nshown");
});

test("a cache folder that is a symlink into /tmp gives way to the private caches", async () => {
  const { succeeds } = await openSandbox("root", { prepare: `ln -s '${makeHome().project}' .cache` });
  await succeeds('mkdir -p "${XDG_CACHE_HOME:-$HOME/.cache}/tool"');
});

test("with Tandem's data in its usual place, the layer around it works and shows none of it", async () => {
  const { home, start } = prepareSandbox("root", { files: { ".local/share/tandem/keys.json": "private-text" } });
  home.env.TANDEM_HOME = "";
  const { succeeds, fails } = await start();
  expect(
    await succeeds("mkdir ~/.local/share/tool; ls -1 ~/.local/share/tandem; grep -rs 'private[-]text' ~/.local; true"),
  ).toBe("caches\nrun");
  await fails("touch ~/.local/share/tandem/new");
  await fails("mv ~/.local/share/tandem ~/.local/share/aside");
});

test("the Node that runs Tandem's scripts cannot be replaced through the layer", async () => {
  const prepare = `mkdir -p .nvm/v/{bin,lib}; cp '${process.execPath}' .nvm/v/bin/node`;
  const { home } = prepareSandbox("root", { prepare });
  const { call } = await connectMcp(home, ["--headless"], [join(home.path, ".nvm/v/bin/node"), CLI]);
  const exitOf = async (command: string) => (await call("shell_execute", { command })).exit_code;
  expect(await exitOf("touch ~/.nvm/new")).toBe(0);
  for (const attempt of ["rm -f ~/.nvm/v/bin/node", "touch ~/.nvm/v/lib/libc.so.6", "mv ~/.nvm/v/bin ~/.nvm/v/aside"])
    expect(await exitOf(attempt), attempt).toBe(1);
});

test("a symlink left in the layer does not steer a later shell's mounts", async () => {
  const { succeeds, run, home, outside } = await openSandbox("root", { prepare: "mkdir other .tool", settings: {} });
  await succeeds("ln -s ~/other ~/.tool/deep");
  outside("mkdir -p .tool/deep/out; touch -d yesterday .tool/deep");
  home.write("app/settings.json", '{ "codeExecution": { "writablePaths": ["~/.tool/deep/out"] } }');
  await expect.poll(async () => (await run("touch ~/.tool/deep/out/new")).exit_code).toBe(0);
  expect(outside("ls other .tool/deep/out")).toBe(".tool/deep/out:\nnew\n\nother:");
});

test("a layer that has grown too large, or lain unused, is emptied", async () => {
  const { succeeds, run, home, client } = await openSandbox("root", { prepare: "mkdir other" });
  await succeeds("touch ~/.cache/a");
  await succeeds("true");
  const [layer] = layersIn(home.data);
  await expect.poll(() => existsSync(join(layer, "kilobytes"))).toBe(true);
  writeFileSync(join(layer, "kilobytes"), String(11 * 1024 * 1024));
  expect(await run("ls ~/.cache/a")).toMatchObject({
    exit_code: 0,
    message: matching(/over 10 GB, and will be emptied/),
  });
  await run("exit");
  expect(await run("ls ~/.cache/a")).toMatchObject({
    exit_code: 2,
    message: matching(/beyond 10 GB, and starts empty/),
  });
  await client.close();

  utimesSync(join(layer, "holders"), 0, 0);
  const other = await connectMcp({ ...home, project: join(home.path, "other") }, ["--headless"]);
  await other.call("shell_execute", { command: "true" });
  await expect.poll(() => existsSync(join(layer, "upper"))).toBe(false);
  await expect.poll(() => readdirSync(join(home.data, "caches")).join()).not.toMatch(/discarded/);
});

test("where no overlay can be mounted, the agent is told, and the listed tools get private caches", async () => {
  const { run, succeeds, fails } = await openSandbox("root", {
    programs: { bwrap: NO_LAYER },
    files: { ".m2/settings.xml": "<settings><password>private-text</password></settings>" },
  });
  expect(await run("true")).toMatchObject({ message: matching(/could not get a private layer \(not here\)/) });
  await succeeds('mkdir -p "$npm_config_cache/a" "$CARGO_HOME/a" "$GOCACHE/a" "$XDG_CACHE_HOME/a"');
  expect(await succeeds("cat ~/.m2/settings.xml")).toBe("<settings></settings>");
  await fails("touch ~/.config/new");
});

test("Maven's and Gradle's settings lose their credentials and keep the rest, as people save them", () => {
  const maven = `\uFEFF<settings>\r\n<!-- <password>s1</password> -->\r\n<servers><server><configuration><value>s2</value></configuration></server></servers>
    <proxies><proxy><host>kept1</host><username>s3</username><password\r\n><![CDATA[s4<!--]]></password></proxy></proxies>
    <mirrors><mirror><url>https://me:s5@kept2/</url></mirror></mirrors><properties><sonar.login>s6</sonar.login><gpg.passphrase>s7</gpg.passphrase>
    <argLine>-Ddb.password=s8</argLine><db.url>jdbc:mysql://h/d?a=1&amp;password=s9</db.url></properties></settings>`;
  const gradle = `\uFEFFrepoPassword=s1\r\norg.gradle.caching=kept1\r\n# old: s2\r\nsigning.key : a\\\r\n  s3\r\norg.gradle.jvmargs=-Dhttp.proxyPassword=s4\r\nurl=https://me:s5@kept2/\r\nsystemProp.sonar.login=s6\r\nGITHUB_PAT s7\r\ndb=jdbc:mysql://h/d?password=s8`;
  const home = makeHome({ files: { ".m2/settings.xml": maven, ".gradle/gradle.properties": gradle } });
  writeFileSync(join(home.path, ".npmrc"), "\uFEFF_authToken=s1", "utf16le");
  const hidden = [".m2/settings.xml", ".gradle/gradle.properties", ".npmrc"].map((name) => join(home.path, name));
  const shown = [...settingsWithoutSecrets({ homes: [home.path], hidden }).values()];
  expect(shown.map((text) => text.match(/\b(?:s|kept)\d/g))).toEqual([
    ["kept1", "kept2"],
    ["kept1", "kept2"],
  ]);
});
