import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { finished, matching } from "../support/dock.ts";
import { openSandbox, prepareSandbox, USERS } from "../support/sandbox.ts";

/** An npm registry with one package. */
async function startRegistry(tarball: Buffer) {
  const server = createServer(({ url, headers }, response) => {
    const dist = {
      tarball: `http://${headers.host}/tiny.tgz`,
      integrity: `sha512-${createHash("sha512").update(tarball).digest("base64")}`,
    };
    const listing = {
      name: "tiny",
      "dist-tags": { latest: "1.0.0" },
      versions: { "1.0.0": { name: "tiny", version: "1.0.0", dist } },
    };
    response.end(url === "/tiny.tgz" ? tarball : JSON.stringify(listing));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => void server.close().closeAllConnections();
  onTestFinished(stop);
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`, stop };
}

describe.each(USERS)("as %s", (user) => {
  test.each(["bash", "zsh"])("job control works in %s", async (shell) => {
    const { run, call, succeeds } = await openSandbox(user, { settings: { codeExecution: { shell } } });
    const press = (key: string) => call("terminal_send", { keys: [key], wait_seconds: 30 });
    const shows = (text: string) =>
      expect.poll(async () => (await call("terminal_read", { lines: 1 })).text).toBe(text);
    await run("sh -c 'trap \"echo resumed\" CONT; echo started; while :; do read x; done'", 0);
    await shows("started");
    expect(await press("Ctrl+Z")).toMatchObject({ exit_code: 148 });
    expect(await succeeds("jobs")).toMatch(/stopped|suspended/i);
    await run("fg", 0);
    await shows("resumed");
    expect(await press("Ctrl+C")).toMatchObject({ exit_code: 130 });
    expect(await run("sleep 600 & kill $!; wait $!")).toMatchObject({ exit_code: 143 });
  });

  test("npm install works from the person's registry, into a private cache that lasts", async () => {
    const files = {
      "package/package.json": '{ "name": "tiny", "version": "1.0.0" }',
      "package/index.js": "module.exports = 42",
      "api/package.json": "{}",
    };
    const { home, start } = prepareSandbox(user, { files, prepare: "tar czf tiny.tgz package" });
    const registry = await startRegistry(readFileSync(join(home.path, "tiny.tgz")));
    home.write(".npmrc", `registry=${registry.url}\naudit=false\nfund=false\nupdate-notifier=false\n`);
    const first = await start();
    await first.succeeds("npm install tiny");
    await first.client.close();
    registry.stop();
    const { succeeds } = await start();
    expect(await succeeds('rm -r node_modules && npm ci --offline --silent && node -p \'require("tiny") + ""\'')).toBe(
      "42",
    );
    expect(existsSync(join(home.path, ".npm"))).toBe(false);
  });

  test("a virtualenv takes a package, and the other caches can be written, whatever the start-up file says", async () => {
    const info = "api/wheel/tiny-1.dist-info";
    const files = {
      ".bashrc": "export CARGO_HOME=~/.cargo GOPATH=~/go",
      "api/wheel/tiny.py": "answer = 42",
      [`${info}/METADATA`]: "Metadata-Version: 2.1\nName: tiny\nVersion: 1",
      [`${info}/WHEEL`]: "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any",
      [`${info}/RECORD`]: "tiny.py,,",
    };
    const { succeeds } = await openSandbox(user, { files });
    await succeeds(
      "(cd wheel && python3 -m zipfile -c ../tiny-1-py3-none-any.whl *) && python3 -m venv env && . env/bin/activate",
    );
    expect(
      await succeeds(
        "pip install -q --no-index --disable-pip-version-check tiny-*.whl && python -c 'import tiny; print(tiny.answer)'",
      ),
    ).toBe("42");
    await succeeds(
      'mkdir -p "$(pip cache dir)/a" "$CARGO_HOME/registry" "$GOMODCACHE/a" ~/.cache/go-build/a "$GOPATH/a"',
    );
  });

  test("tools installed under the home folder run", async () => {
    const files = {
      ".profile": "PATH=~/.local/bin:~/.cargo/bin:$PATH",
      ".local/share/one/run": "#!/bin/sh\necho one",
      ".cargo/bin/two": "#!/bin/sh\necho two",
    };
    const prepare =
      "chmod +x .local/share/one/run .cargo/bin/two; mkdir .local/bin; ln -s ../share/one/run .local/bin/one";
    expect(await (await openSandbox(user, { files, prepare })).succeeds("one; two")).toBe("one\ntwo");
  });

  test("the person can open a dev server, and programs can use sockets and terminals of their own", async () => {
    const { run, call, succeeds } = await openSandbox(user, { files: { "api/index.html": "my page" } });
    const talk = (address: string) =>
      `node -e 'const a = "${address}"; const s = net.createServer((c) => c.end("hi")).listen(a, () => net.connect(a).on("end", () => s.close()).pipe(process.stdout))'`;
    expect(
      await succeeds(`${talk("/tmp/own.sock")}; ${talk(`\\0own-${process.pid}`)}; script -qc 'echo " pty"' /dev/null`),
    ).toBe("hihi pty");
    await run("python3 -m http.server --bind 127.0.0.1 0", 0);
    await expect.poll(async () => (await call("terminal_read")).text).toMatch(/port \d+/);
    const port = /port (\d+)/.exec((await call("terminal_read")).text)?.[1];
    expect(await (await fetch(`http://127.0.0.1:${port}/`)).text()).toBe("my page\n");
  });

  test("hidden input is caught inside, on a nested pty too", async () => {
    const { run, call } = await openSandbox(user);
    for (const prompt of ["read -s -n 9 -p 'Say it ' x", `script -qc "bash -c 'read -s -p Say x'" /dev/null`]) {
      expect(await run(prompt)).toMatchObject({ status: "hidden_input" });
      expect(await call("terminal_send", { keys: ["Ctrl+C"], wait_seconds: 30 })).toMatchObject({ status: "finished" });
    }
  });

  test("for what it blocks, the agent is told to propose a Read + run tab", async () => {
    const prepare =
      "git init -q api; git init -q --bare remote; cd api; git commit -q --allow-empty -m a; git remote add origin ../remote";
    const { run } = await openSandbox(user, { prepare });
    for (const command of ["git push origin main", "git remote add fork x", "git commit -S --allow-empty -m signed"]) {
      expect(await run(command), command).toMatchObject({
        message: matching(/sandbox may be the cause.*"Read \+ run"/),
      });
    }
    expect(await run("echo ordinary; false")).toEqual(expect.not.objectContaining({ message: expect.anything() }));
    expect(await run("echo fine")).toMatchObject(finished("fine"));
  });
});
