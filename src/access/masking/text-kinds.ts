/**
 * What a text is written in, which decides what a value after a secret's name can be.
 * In "variables" and "settings" a bare word is a value; in "code" it is a name; "tests" are code whose
 * passwords are made up; "wording" holds labels and examples.
 * Terminal text, a shell script and a file with no telling name are "unknown", and may hold any of them.
 */
export type TextKind = "variables" | "settings" | "code" | "tests" | "wording" | "unknown";

const KINDS: [TextKind, RegExp][] = [
  [
    "code",
    /\.([cm]?[jt]sx?|map|vue|svelte|astro|html?|s?css|pyi?|rb|erb|php|go|rs|java|kts?|scala|swift|dart|exs?|lua|p[lm]|cs|[ch](c|pp)?)$/,
  ],
  ["variables", /\/(\.env([._-][^/]*)?|[^/]*\.env|\.dev\.vars|\.flaskenv)$/],
  [
    "wording",
    /\.(mdx?|rst|adoc|pot?|arb|ftl|strings|xlf)$|\/(locales?|i18n|l10n|lang|translations?)\/([^/]+\/)?[^/]+$|\/messages[^/]*\.properties$/,
  ],
  ["settings", /\.(ya?ml|toml|json[c5]?|ini|cfg|cnf|conf|properties|tfvars|npmrc|pypirc)$|\/credentials$/],
];
const TEST_FILE = /(\/test_[^/]*|[._](test|spec)\.\w+)$/;

export function kindOfFile(path: string): TextKind {
  const plain = `/${path.replaceAll("\\", "/").toLowerCase()}`;
  const kind = KINDS.find(([, pattern]) => pattern.test(plain))?.[0] ?? "unknown";
  return kind === "code" && TEST_FILE.test(plain) ? "tests" : kind;
}

export function isCode(kind: TextKind): boolean {
  return kind === "code" || kind === "tests";
}
