// Programs that the checks use and Debian does not have. They come from conda-forge, into a folder of the checkout.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fail, root, run } from "./steps.mjs";
import { isPresent } from "./system-packages.mjs";

const PREFIX = join(root, ".tools");

/** Each conda-forge package, with its program. */
const PACKAGES = { actionlint: "actionlint", powershell: "pwsh" };

/** Also puts them on this process's PATH, last, so that a program of the machine's own is used as it is. */
export function installCondaPrograms() {
  process.env.PATH += delimiter + join(PREFIX, "bin");
  const missing = Object.keys(PACKAGES).filter((name) => !isPresent(PACKAGES[name]));
  if (missing.length === 0) return;
  if (!isPresent("micromamba")) {
    const programs = missing.map((name) => PACKAGES[name]).join(" and ");
    fail(
      `The tests need ${programs} on PATH. Install ${missing.join(" and ")}, or micromamba and then run this again.`,
    );
  }
  const action = existsSync(join(PREFIX, "conda-meta")) ? "install" : "create";
  const options = ["--yes", "--quiet", "--prefix", PREFIX, "--override-channels", "--channel", "conda-forge"];
  run(`Installing ${missing.join(", ")}`, "micromamba", [action, ...options, ...missing]);
}
