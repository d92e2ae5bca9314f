// Counts the secrets that masking misses, and the ordinary text that it hides.
import { parseArgs } from "node:util";
import { scoreGenerated, scoreSource, sourceFiles } from "./score.ts";

const GENERATED_FILES = 1000;

const { values, positionals } = parseArgs({
  options: { list: { type: "boolean" }, seed: { type: "string", default: "1" } },
  allowPositionals: true,
});
const paths = (positionals.length > 0 ? positionals : ["node_modules"]).flatMap(sourceFiles);

function report(summary: string, cases: string[]): void {
  console.log(`  ${summary}`);
  if (values.list) for (const one of cases) console.log(`    ${one}`);
}

for (const route of ["file", "terminal"] as const) {
  console.log(route === "file" ? "Read as files" : "Printed in a terminal");
  const { secrets, missed, harmless, masked } = scoreGenerated(route, Number(values.seed), GENERATED_FILES);
  report(`.env: ${missed.length} of ${secrets.length} secrets missed`, missed);
  report(`.env: ${masked.length} of ${harmless.length} other lines masked`, masked);
  const { masks, files, chars, ms } = scoreSource(route, paths);
  const size = `${Math.round(chars / 1e6)} million characters, ${Math.round(ms / (chars / 1e6))} ms a million`;
  report(`source: ${masks.length} masks in ${files} of ${paths.length} files (${size})`, masks);
}
