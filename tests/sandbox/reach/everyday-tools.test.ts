import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { prepareSandbox } from "../../support/sandbox.ts";

const PNPM = fileURLToPath(new URL("../../../node_modules/pnpm", import.meta.url));
/** Every name in the home but the project's and Tandem's, with what would show a write. */
const LIST_HOME = String.raw`find . -mindepth 1 \( -path ./api -o -path ./app \) -prune -o -printf '%p %s %T@\n' | sort`;

const pom = (body: string) => `<project><modelVersion>4.0.0</modelVersion>${body}</project>`;
const PARENT = "<groupId>g</groupId><artifactId>parent</artifactId><version>1</version>";
const MAVEN_FILES = {
  "repository/g/parent/1/parent-1.pom": pom(`${PARENT}<packaging>pom</packaging>`),
  "api/pom.xml": pom(`<parent>${PARENT}<relativePath/></parent><artifactId>child</artifactId>`),
};
// Java takes the home from the account, which a test cannot change.
const MAVEN = "MAVEN_OPTS=-Duser.home=$HOME mvn -q -B validate";

function packages(...names: string[]) {
  const files = Object.fromEntries(
    names.flatMap((name) => [
      [`${name}/package/package.json`, JSON.stringify({ name, version: "1.0.0" })],
      [`${name}/package/index.js`, `module.exports = "${name}"`],
    ]),
  );
  const pack = names.map((name) => `tar czf api/${name}.tgz -C ${name} package`).join("; ");
  return { files: { ...files, "api/package.json": "{}" }, pack };
}

const [one, two] = [packages("one", "two"), packages("two")];
const ADD_TWO = "pnpm add --offline --silent ./two.tgz && node -p 'require(\"two\")'";
const EMPTY = "rm -r .config .local";

test.each([
  {
    name: "pnpm adds to what the person has installed",
    files: one.files,
    prepare: `${one.pack}; cd api; pnpm add --offline ./one.tgz`,
    command: ADD_TWO,
    output: "two",
  },
  {
    name: "pnpm works in an empty home",
    files: two.files,
    prepare: `${two.pack}; ${EMPTY}`,
    command: ADD_TWO,
    output: "two",
  },
  {
    name: "Maven fetches a parent from the person's mirror, and is not shown their password",
    files: MAVEN_FILES,
    prepare: `mkdir -p .m2/repository; echo "<settings><servers><server><id>m</id><password>private-text</password></server></servers>
      <mirrors><mirror><id>m</id><mirrorOf>*</mirrorOf><url>file://$HOME/repository</url></mirror></mirrors></settings>" >.m2/settings.xml`,
    command: `${MAVEN} >/dev/null && ! grep private ~/.m2/settings.xml && ls ~/.m2/repository/g`,
    output: "parent",
  },
  {
    name: "Maven works in an empty home",
    files: MAVEN_FILES,
    prepare: `${EMPTY}; sed -i "s|</project>|<repositories><repository><id>central</id><url>file://$HOME/repository</url></repository></repositories>&|" api/pom.xml`,
    command: `${MAVEN} >/dev/null && ls ~/.m2/repository/g`,
    output: "parent",
  },
  {
    name: "cargo builds from the person's mirror",
    files: {
      ".cargo/config.toml": '[source.crates-io]\nreplace-with = "mirror"\n[source.mirror]\ndirectory = "mirror"',
      "mirror/tiny/Cargo.toml": '[package]\nname = "tiny"\nversion = "1.0.0"',
      "mirror/tiny/.cargo-checksum.json": '{ "files": {} }',
      "mirror/tiny/src/lib.rs": "pub const ANSWER: u8 = 42;",
      "work/api/Cargo.toml": '[package]\nname = "api"\nversion = "1.0.0"\n[dependencies]\ntiny = "1"',
      "work/api/src/main.rs": 'fn main() { println!("{}", tiny::ANSWER) }',
    },
    prepare: "cp -r work/api .",
    // Out of the home, where cargo would come across the settings on its way up.
    command: "cp -r . /tmp/copy && cd /tmp/copy && cargo run -q --offline",
    output: "42",
  },
  {
    name: "poetry runs in the virtualenv that the person made after the shell had started",
    files: {
      "api/pyproject.toml":
        '[tool.poetry]\nname = "api"\nversion = "1"\ndescription = ""\nauthors = []\n[tool.poetry.dependencies]\npython = "^3"',
      "api/api/__init__.py": "answer = 42",
    },
    later: "cd api; poetry install",
    command: "poetry run python -I -c 'import api; print(api.answer)'",
    output: "42",
  },
  {
    name: "Chromium makes its profile",
    files: { "api/p.html": "<p>my page</p>" },
    command: `chromium --headless --no-sandbox --disable-background-networking --dump-dom p.html 2>/dev/null | grep -o 'my page'`,
    output: "my page",
  },
])("$name, and the real home stays as it was", async ({ files, prepare, later = "", command, output }) => {
  const { outside, start } = prepareSandbox("root", {
    files,
    prepare,
    programs: { pnpm: `#!/bin/sh\nexec node '${PNPM}/bin/pnpm.cjs' "$@"` },
    env: { npm_config_update_notifier: "false" },
    // The checkout may lie under /tmp, which the sandbox does not see.
    settings: { codeExecution: { networkIsolation: true, readablePaths: [PNPM] } },
  });
  const { succeeds, client } = await start();
  await succeeds("true");
  outside(later);
  const before = outside(LIST_HOME);
  expect(await succeeds(command)).toBe(output);
  await client.close();
  expect(outside(LIST_HOME)).toBe(before);
});
