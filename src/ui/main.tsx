import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./styles/index.css";
import { createRoot } from "react-dom/client";
import { offerWindowActions } from "./actions/window-actions.ts";
import { App } from "./app.tsx";
import { guardClicks } from "./click-guard.ts";
import { showPasswordPrompts } from "./dock/password-prompts.ts";
import { askBeforeQuitting } from "./dock/quit-guard.ts";
import { listenForShortcuts } from "./dock/shortcuts/window-shortcuts.ts";
import { followPanes } from "./dock/splits/split-actions.ts";
import { callForAttention } from "./host/attention.ts";
import { connect } from "./host/connection.ts";
import { watchKeyboard } from "./keyboard.ts";
import { loadRichText } from "./rich-text/lazy.tsx";
import { shareOutRoom } from "./room.ts";
import { followTheme } from "./styles/theme.ts";

/** After the first prompt, and before anyone has typed a message. */
const RICH_TEXT_DELAY_MS = 1000;
const FONTS = ["JetBrains Mono Variable", "Inter Variable"];

followTheme();
watchKeyboard();
guardClicks();
listenForShortcuts();
offerWindowActions();
shareOutRoom();
showPasswordPrompts();
followPanes();
askBeforeQuitting();
callForAttention();
void connect();
// A terminal measures its cells once, and a late text font would have the whole page laid out twice.
await Promise.allSettled(FONTS.map((font) => document.fonts.load(`13px "${font}"`)));
createRoot(document.getElementById("root") as HTMLElement).render(<App />);
setTimeout(loadRichText, RICH_TEXT_DELAY_MS);
