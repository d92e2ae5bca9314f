import type { Access } from "../access/access.ts";
import type { AcpAgents } from "../chat/agents/acp-agents.ts";
import type { Choices } from "../chat/agents/choices.ts";
import type { Attachments } from "../chat/attachments/attachments.ts";
import type { Changes } from "../chat/changes/changes.ts";
import type { Undos } from "../chat/changes/undos.ts";
import type { Conversations } from "../chat/conversations.ts";
import type { FileBrowser } from "../chat/file-browser.ts";
import type { FolderChanges } from "../chat/folder-changes.ts";
import type { LeftShells } from "../chat/left-shells.ts";
import type { Models } from "../chat/models.ts";
import type { Turns } from "../chat/turns.ts";
import type { Dock } from "../dock/dock.ts";
import type { SettingsFile } from "../store/settings-file.ts";

/** What the server puts at a window's disposal. */
export interface Deps {
  settings: SettingsFile;
  dock: Dock;
  access: Access;
  conversations: Conversations;
  attachments: Attachments;
  models: Models;
  agents: AcpAgents;
  choices: Choices;
  turns: Turns;
  files: FileBrowser;
  folderChanges: FolderChanges;
  leftShells: LeftShells;
  changes: Changes;
  undos: Undos;
}
