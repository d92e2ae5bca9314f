import { Access } from "./access/access.ts";
import { Checkpoints } from "./changes/checkpoints.ts";
import { AcpAgents } from "./chat/agents/acp-agents.ts";
import { AgentPrograms } from "./chat/agents/agent-programs.ts";
import { Choices } from "./chat/agents/choices.ts";
import { Attachments } from "./chat/attachments/attachments.ts";
import { Changes } from "./chat/changes/changes.ts";
import { Undos } from "./chat/changes/undos.ts";
import { Conversations } from "./chat/conversations.ts";
import { FileBrowser } from "./chat/file-browser.ts";
import { FolderChanges } from "./chat/folder-changes.ts";
import { LeftShells } from "./chat/left-shells.ts";
import { Models } from "./chat/models.ts";
import { Turns } from "./chat/turns.ts";
import { Dock } from "./dock/dock.ts";
import type { Listener } from "./server/listener.ts";
import { type AppServer, startServer } from "./server/server.ts";
import { ConversationStore } from "./store/conversation-store.ts";
import { openDatabase, Statements } from "./store/database.ts";
import { DraftCommands } from "./store/draft-commands.ts";
import { Keys } from "./store/keys.ts";
import type { Paths } from "./store/paths.ts";
import { SettingsFile } from "./store/settings-file.ts";

export interface Host {
  server: AppServer;
  close(): Promise<void>;
}

export interface HostOptions {
  paths: Paths;
  listener: Listener;
  runFolder: string;
  /** To start a conversation in. */
  folder: string | undefined;
  openWindow(): Promise<boolean>;
}

/** Builds the host's parts, and takes them down in the reverse order. */
export async function startHost({ paths, listener, runFolder, folder, openWindow }: HostOptions): Promise<Host> {
  const closers: (() => unknown)[] = [];
  const close = async (): Promise<void> => {
    for (const closer of closers.splice(0).reverse()) await closer();
  };
  try {
    const database = openDatabase(paths.database);
    closers.push(() => database.close());
    const statements = new Statements(database, paths.database);
    closers.push(() => statements.dispose());
    const settings = new SettingsFile(paths.settings);
    closers.push(() => settings.dispose());
    const dock = new Dock({
      settings,
      env: process.env,
      places: {
        runFolder,
        ownFolders: paths.ownFolders,
        cachesFolder: paths.caches,
        permissionsFolder: paths.permissions,
      },
    });
    closers.push(() => dock.close());
    const access = new Access(dock, { hasWindow: true, recordsFolder: paths.fileRecords });
    closers.push(() => access.dispose());

    const store = new ConversationStore(statements);
    const conversations = new Conversations(store);
    const models = new Models(settings, new Keys(paths.keys), process.env);
    const checkpoints = new Checkpoints(paths.checkpoints);
    const changes = new Changes({ checkpoints, conversations, dock, access });
    closers.push(() => changes.close());
    const undos = new Undos({ checkpoints, changes, conversations, isWorking: (id) => turns.isWorking(id) });
    undos.recover(store.openTurns());
    const turns: Turns = new Turns({
      conversations,
      store,
      chooseAgent: (one) => choices.agentFor(one),
      dock,
      access,
      changes,
    });
    const programs = new AgentPrograms({ settings, dock, access, port: listener.port });
    const agents = new AcpAgents({ programs, conversations, turns, access, changes });
    closers.push(() => agents.close());
    const choices = new Choices({ settings, conversations, models, agents, turns, access });
    const folderChanges = new FolderChanges({ conversations, turns, dock });
    const leftShells = new LeftShells({ conversations, turns, dock });
    closers.push(() => leftShells.dispose());
    closers.push(() => turns.stopAll());
    // /proc has this process's environment.
    const files = new FileBrowser([paths.keys, paths.run, "/proc"]);
    const deps = {
      settings,
      dock,
      access,
      conversations,
      attachments: new Attachments({
        conversations,
        images: store.images,
        commands: new DraftCommands(store.statements),
        access,
      }),
      models,
      agents,
      choices,
      turns,
      files,
      folderChanges,
      leftShells,
      changes,
      undos,
    };
    const server = startServer(deps, listener, openWindow);
    closers.push(() => server.close());

    if (folder || conversations.all.length === 0) conversations.create(folder ?? null);
    turns.takeUpInboxes();
    return { server, close };
  } catch (error) {
    await close();
    throw error;
  }
}
