import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const PACKAGE_FOLDER = /^.*[\\/]node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/;

/** The licence file, or else the README from its licence heading on. */
function noticeIn(folder) {
  const read = (pattern) => {
    const name = readdirSync(folder).find((entry) => pattern.test(entry));
    return name && readFileSync(join(folder, name), "utf8");
  };
  const notice = read(/^licen[cs]e/i) ?? read(/^readme/i)?.match(/^#* ?licen[cs]e\b.*\n([\s\S]+)/im)?.[1];
  if (!notice) throw new Error(`${folder} has no licence notice, so it cannot be bundled.`);
  return notice.trim();
}

/** A bundled package does not install with its own files, so its notice goes into the bundle's folder. */
export function licenceNotices(fileName) {
  return {
    name: "licence-notices",
    generateBundle(_options, bundle) {
      const modules = Object.values(bundle).flatMap(({ moduleIds = [] }) => moduleIds);
      const folders = new Set(modules.flatMap((id) => id.match(PACKAGE_FOLDER) ?? []));
      const sections = [...folders].sort().map((folder) => {
        const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
        return `## ${name} - ${version} (${license})\n\n${noticeIn(folder)}\n`;
      });
      this.emitFile({
        type: "asset",
        fileName,
        source: ["# Licences of the bundled packages\n", ...sections].join("\n"),
      });
    },
  };
}
