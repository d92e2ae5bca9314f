// The set-up that `npm start`, `npm test` and `npm run build` share. It uses only Node, since it runs before any install.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

export function fail(message) {
  console.error(message);
  process.exit(1);
}

/** Progress goes to standard error: standard output belongs to the link. */
export function run(label, program, args, options = {}) {
  console.error(`› ${label}`);
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: ["ignore", 2, 2], ...options });
  if (status !== 0) fail(`${label} failed${error ? `: ${error.message}` : "; see above."}`);
}

function digest(paths) {
  // Another Node, as after a move from ARM to x64 or between Windows and WSL, needs other native packages.
  const hash = createHash("sha256").update(`${process.platform}-${process.arch}`);
  for (const path of paths) hash.update(path).update(readFileSync(join(root, path)));
  return hash.digest("hex");
}

function unlessCurrent(stampPath, inputs, step) {
  const stamp = join(root, stampPath);
  const wanted = digest(inputs);
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  step();
  writeFileSync(stamp, wanted);
}

export function install() {
  const [major, minor] = process.versions.node.split(".").map(Number);
  // On the versions between, npm leaves out the bundler's native part without a word.
  const isSupported = major === 20 ? minor >= 19 : major * 1000 + minor >= 22_012;
  if (!isSupported) fail(`Tandem needs Node 20.19, or 22.12 or later. This is ${process.version}.`);
  installIn(".", "Installing packages");
}

/** Installs what the lock file in `folder` names. */
export function installIn(folder, label) {
  // Every native part comes prebuilt in its package, so no install script has to run.
  const args = ["ci", "--include=dev", "--include=optional", "--ignore-scripts", "--no-audit", "--no-fund"];
  // During `npm install --global` from a git URL, the outer command's settings are inherited.
  args.push("--global=false", "--location=project", "--prefix", folder);
  unlessCurrent(join(folder, "node_modules/.installed"), [join(folder, "package-lock.json")], () =>
    run(label, "npm", args, { shell: process.platform === "win32" }),
  );
}

export function build() {
  const sources = readdirSync(join(root, "src"), { recursive: true })
    .map((path) => join("src", path))
    .filter((path) => statSync(join(root, path)).isFile());
  const configuration = [
    "package-lock.json",
    "tsconfig.base.json",
    "tsconfig.host.json",
    "vite.config.ts",
    "rolldown.config.mjs",
    "scripts/licence-notices.mjs",
    "scripts/steps.mjs",
  ];
  unlessCurrent("dist/.built", [...sources.sort(), ...configuration], () => {
    rmSync(join(root, "dist"), { recursive: true, force: true });
    run("Building the host", process.execPath, ["node_modules/rolldown/bin/cli.mjs", "--config"], {
      stdio: ["ignore", "ignore", 2],
    });
    cpSync(join(root, "src/terminal/integration/scripts"), join(root, "dist/terminal/integration/scripts"), {
      recursive: true,
    });
    // The rest of that package is a native build, which an install would have to fetch or compile.
    for (const name of ["tree-sitter-bash.wasm", "LICENSE"])
      cpSync(join(root, "node_modules/tree-sitter-bash", name), join(root, "dist/grammar", name));
    chmodSync(join(root, "dist/cli.js"), 0o755);
    run("Building the window", process.execPath, ["node_modules/vite/bin/vite.js", "build"]);
  });
}
