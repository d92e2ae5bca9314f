import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import { entryAt, namesIn, realPath } from "../paths.ts";

const CREDENTIALS = `.ssh .gnupg .aws .azure .kube .docker .oci .gsutil .boto .s3cfg .netrc .git-credentials .git-credential-cache
  .npmrc .pypirc .pgpass .my.cnf .vault-token .password-store .1password .pki .Xauthority .ICEauthority .terraform.d
  .gem/credentials .m2/settings.xml .m2/settings-security.xml
  .gradle/gradle.properties .cache/huggingface/token .cache/huggingface/stored_tokens`;
/** Where Claude Code, Codex and opencode keep their sign-ins, and the settings that may hold a key. */
const AGENTS = ".claude .claude.json .codex .opencode/opencode.json .opencode/opencode.jsonc";
/** Not all of its folder, which also holds the worktrees that it makes. */
const OPENCODE_DATA = "opencode/auth.json opencode/mcp-auth.json opencode/opencode.db opencode/opencode.db-wal";
const BROWSERS = ".mozilla .thunderbird .librewolf .var/app snap .cache/mozilla .cache/chromium .cache/google-chrome";
const HISTORIES =
  ".bash_history .zsh_history .histfile .zhistory .bash_sessions .zsh_sessions .viminfo .lesshst .cache/zsh/history";
const MAC_BROWSERS = [
  "Google",
  "Chromium",
  "BraveSoftware",
  "Microsoft Edge",
  "Firefox",
  "Arc",
  "Vivaldi",
  "com.operasoftware.Opera",
];
/** Those that keep under ~/.config on Linux, and terminals that save their sessions. */
const MAC_APPS = "1Password Bitwarden Slack discord Signal sops doctl com.vercel.cli pypoetry/auth.toml iTerm2".split(
  " ",
);
const MAC = [
  ...["Keychains", "Cookies", "Safari", "Mail", "Messages", "Containers", "Group Containers"],
  // Terminal keeps what its windows show in the first.
  ...["Saved Application State", "HTTPStorages", "WebKit", "Accounts", "Thunderbird", "Preferences/netlify"],
  ...MAC_BROWSERS.flatMap((name) => [`Application Support/${name}`, `Caches/${name}`]),
  ...MAC_APPS.map((name) => `Application Support/${name}`),
].map((name) => `Library/${name}`);

/** Windows has no sandbox, but the file tools keep to this list there too. */
const WINDOWS = [
  ...["Google", "Chromium", "BraveSoftware", "Microsoft", "Mozilla", "Vivaldi", "1Password"].map(
    (name) => `Local/${name}`,
  ),
  ...[
    "Microsoft",
    "Mozilla",
    "Opera Software",
    "gcloud",
    "GitHub CLI",
    "gnupg",
    "Bitwarden",
    "Slack",
    "discord",
    "Signal",
  ].map((name) => `Roaming/${name}`),
].map((name) => `AppData/${name}`);

const BY_VARIABLE: [variable: string, fallback: string, names: string][] = [
  ["HOME", "", `${CREDENTIALS} ${AGENTS} ${BROWSERS} ${HISTORIES}`],
  ["GEMINI_CLI_HOME", "", ".gemini"],
  ["CARGO_HOME", ".cargo", "credentials credentials.toml"],
  ["ZDOTDIR", ".config/zsh", ".zsh_history .histfile .zhistory"],
  [
    "XDG_CONFIG_HOME",
    ".config",
    `gcloud gh hub glab-cli git/credentials github-copilot op 1Password Bitwarden rclone sops doctl containers/auth.json
     google-chrome google-chrome-beta chromium BraveSoftware microsoft-edge vivaldi opera mozilla Slack discord Signal
     anthropic opencode pypoetry/auth.toml`,
  ],
  [
    "XDG_DATA_HOME",
    ".local/share",
    `keyrings kwalletd fish/fish_history powershell/PSReadLine atuin mcfly zsh/history pki gem/credentials ${OPENCODE_DATA}`,
  ],
  ["XDG_STATE_HOME", ".local/state", "bash zsh lesshst python_history nvim/shada"],
];

/** Each names a file or folder of credentials or history, wherever the person keeps it. */
const POINTING_VARIABLES = `HISTFILE GNUPGHOME XAUTHORITY KUBECONFIG DOCKER_CONFIG PASSWORD_STORE_DIR
  AWS_SHARED_CREDENTIALS_FILE GOOGLE_APPLICATION_CREDENTIALS GH_CONFIG_DIR CLOUDSDK_CONFIG CLAUDE_CONFIG_DIR
  CLAUDE_SECURESTORAGE_CONFIG_DIR ANTHROPIC_CONFIG_DIR ANTHROPIC_IDENTITY_TOKEN_FILE CODEX_HOME OPENCODE_CONFIG
  OPENCODE_CONFIG_DIR OPENCODE_DB`;
/** In the home folder: any program's history, and the copies that Claude Code makes of its settings. */
export const PRIVATE_NAME = /^\..*history|^\.claude\.json\./;

/** Without its capabilities root still owns these. */
const SYSTEM = ["/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssl/private"];

function words(list: string): string[] {
  return list.split(/\s+/);
}

/** Each path in both of its places: where its name is, and where a symlink of that name leads. */
export function bothPlaces(paths: string[]): string[] {
  // Every file read asks this of some hundred paths, which lie in a few folders.
  const folders = new Map([...new Set(paths.map(dirname))].map((folder) => [folder, realPath(folder)]));
  return [...new Set(paths)].flatMap((path) => {
    const place = join(folders.get(dirname(path)) ?? "", basename(path));
    return entryAt(place)?.isSymbolicLink() ? [place, realPath(place)] : place;
  });
}

/** What the sandbox must not read, whether or not it exists yet. */
export function privatePaths(homes: string[], env: Record<string, string>): string[] {
  const inHomes = homes.flatMap((home) => [
    ...BY_VARIABLE.flatMap(([variable, fallback, names]) =>
      [join(home, fallback), env[variable] ?? ""].flatMap((folder) => words(names).map((name) => join(folder, name))),
    ),
    ...[...MAC, ...WINDOWS, ...namesIn(home).filter((name) => PRIVATE_NAME.test(name))].map((name) => join(home, name)),
  ]);
  const pointedAt = words(POINTING_VARIABLES).flatMap((variable) => env[variable]?.split(delimiter) ?? []);
  const hostKeys = namesIn("/etc/ssh").flatMap((name) => (name.endsWith("_key") ? join("/etc/ssh", name) : []));
  const paths = bothPlaces([...inHomes, ...pointedAt, ...SYSTEM, ...hostKeys].filter((path) => isAbsolute(path)));
  // A history file that is a link to /dev/null must not take /dev/null with it.
  return [...new Set(paths)].filter((path) => !path.startsWith("/dev/") && !homes.includes(path));
}

const CONTENTS: [place: RegExp, words: string][] = [
  [
    /histor|histfile|_sessions$|viminfo|lesshst|shada|atuin|mcfly|PSReadLine|state.(?:ba|z)sh$/i,
    "the history of what you have typed",
  ],
  [/\.ssh$|ssh_host/, "SSH keys, which sign in to your servers and repositories"],
  [/gnupg$/, "your GPG keys, which sign and decrypt in your name"],
  [
    /aws|azure|gcloud|gsutil|boto|s3cfg|\.oci$|doctl|terraform|rclone|vercel|netlify/,
    "the credentials of your cloud accounts",
  ],
  [/kube/, "the credentials of your Kubernetes clusters"],
  [/docker|containers.auth/, "your sign-ins to container registries"],
  [
    /[/\\](?:gh|hub|glab-cli|GitHub CLI)$|git.credential|netrc$/,
    "the tokens of your accounts on GitHub and other hosts",
  ],
  [/npmrc|pypirc|cargo|gem|\.m2|gradle|pypoetry|huggingface/, "your tokens for package registries"],
  [/claude|codex|gemini|opencode|anthropic|copilot/i, "an AI agent's sign-in and conversations"],
  [
    /chrom|mozilla|firefox|brave|edge|vivaldi|opera|safari|librewolf|cookies/i,
    "a browser's cookies and saved passwords",
  ],
  [/password|bitwarden|keyring|kwallet|keychain|vault|sops|pgpass|my\.cnf|shadow/i, "passwords or the keys to them"],
  [/slack|discord|signal|thunderbird|mail|messages/i, "your messages, and the sign-in to them"],
];

/** What one of those paths holds, to follow "it holds". Its own name says the most, and else its folder's. */
export function describePrivate(path: string): string {
  const byName = (name: string): string | undefined => CONTENTS.find(([place]) => place.test(name))?.[1];
  const name = `/${basename(path)}`;
  return byName(name) ?? byName(basename(dirname(path)) + name) ?? "credentials or other private data";
}
