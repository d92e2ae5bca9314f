import { defineConfig } from "vitest/config";

const ALL = ["tests/**/*.test.ts"];
/** `scripts/test.mjs` runs these apart, with no network but loopback. */
const REAL_AGENTS = "tests/real-agents/**";

/** What `npm run test:soak` runs, and `npm test` leaves out so as to end within eight minutes on two cores. */
const LONG = [
  // Load, kills and random input.
  "faults/*",
  "agents/{deadlines,faults,own-actions,steering,turns}",
  "changes/{app,random,window}",
  "host/{flow-control,left-shells,mcp-clients,mcp-folders,storage-faults}",
  "masking/{canary,rates}",
  "providers/histories",
  "sandbox/{file-rules,large-projects}",
  "shell/interleaving",
  "waking/{turns,watches}",
  // Real installs, and the checks that start many sandboxes.
  "release/{doctor,self-test,install,walkthrough}",
  "sandbox/reach/{everyday-tools,layer,requests}",
  "sandbox/{app,background,git,hidden-installs,limits,macos-work,missing-guards,probe,work}",
  // Every provider's failures, each with a start of the app.
  "providers/{binding,details,images,network,providers,quirks,summaries}",
  // Each test starts a PowerShell, which takes a second.
  "powershell/{hidden-input,profiles,results,turns,windows}",
  // The window beyond its main paths.
  "browser/{accessibility,files,following-the-disk,keyboard,layout,quitting,settings,steady-controls}",
  "browser/chat/{agents,attachments,conversations,open-search,paging,password-prompts,provider-notices,steering}",
  "browser/dock/{ask-the-agent,clipboard,drawing,file-choice,find-and-links,full-screen}",
  "browser/dock/{splits,strip,tabs,true-words,unsent-line}",
  "browser/keys/{cards,editor,palette,small-window}",
  "browser/text/*",
  "host/editor",
  "sharing/{inner-shells,inner-shells-window,long-running-window,rows}",
  "story/window",
  "waking/window",
  // Other platforms' ways with the window and with processes.
  "lifetimes/macos-processes",
  "window/{desktops,other-launchers}",
].map((name) => `tests/${name}.test.ts`);

const FILES: Record<string, { include: string[]; exclude?: string[] }> = {
  test: { include: ALL, exclude: [...LONG, REAL_AGENTS] },
  soak: { include: LONG },
  all: { include: ALL, exclude: [REAL_AGENTS] },
  agents: { include: ["tests/real-agents/*.test.ts"] },
  screenshots: { include: ["tests/*.shots.ts"] },
};

export default defineConfig(({ mode }) => ({
  test: {
    ...FILES[mode],
    // Deadlines, not delays: each wait ends as soon as its event has come.
    testTimeout: 90_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 20 } },
    // Most tests spend half of their time waiting for a shell.
    maxWorkers: { soak: 3, agents: 2 }[mode] ?? 4,
  },
}));
