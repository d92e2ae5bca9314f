import { WebglAddon } from "@xterm/addon-webgl";
import type { ITheme, Terminal } from "@xterm/xterm";
import { useMemo } from "react";
import type { Settings } from "../../../protocol/settings.ts";
import type { TerminalColours } from "../../../protocol/terminals.ts";
import { useSetting, useTransient } from "../../store.ts";

export interface TerminalLook {
  fontFamily: string;
  fontSize: number;
  screenReaderMode: boolean;
  theme: ITheme;
  colours: TerminalColours;
}

const COLOURS = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const PALETTES = {
  light: {
    foreground: "#24272e",
    background: "#ffffff",
    selectionBackground: "#cfe0fb",
    normal: ["#24272e", "#c9302c", "#1a7f37", "#946200", "#2563d9", "#9139b8", "#0f7b8a", "#8b909a"],
    bright: ["#666c78", "#dc3b36", "#218f41", "#a87000", "#3b78ea", "#a54ccb", "#138c9d", "#aeb3bc"],
  },
  dark: {
    foreground: "#d7dae0",
    background: "#16181d",
    selectionBackground: "#2f4468",
    normal: ["#3b404b", "#ef7a78", "#86c88a", "#e3bd72", "#74a7f7", "#c890e8", "#62c3cf", "#d7dae0"],
    bright: ["#7f8694", "#ff9694", "#a0dda3", "#f2d18e", "#94bdff", "#dbabf5", "#83d7e1", "#ffffff"],
  },
};

function themeFor(name: keyof typeof PALETTES): Pick<TerminalLook, "theme" | "colours"> {
  const { normal, bright, ...base } = PALETTES[name];
  const ansi = COLOURS.flatMap((colour, index) => [
    [colour, normal[index]],
    [`bright${colour.charAt(0).toUpperCase()}${colour.slice(1)}`, bright[index]],
  ]);
  const { foreground, background } = base;
  return {
    theme: { ...Object.fromEntries(ansi), ...base, cursor: foreground, cursorAccent: background },
    colours: { foreground, background, ansi: [...normal, ...bright] },
  };
}

export function useTerminalLook(): TerminalLook {
  const theme = useTransient((state) => state.theme);
  const family = useSetting("terminal.fontFamily");
  const fontSize = useSetting("terminal.fontSize");
  const screenReaderMode = useSetting("terminal.screenReader");
  return useMemo(() => {
    const chosen = family && (/[,"']/.test(family) ? `${family}, ` : `"${family}", `);
    return {
      fontFamily: `${chosen}"JetBrains Mono Variable", monospace`,
      fontSize,
      screenReaderMode,
      ...themeFor(theme),
    };
  }, [theme, family, fontSize, screenReaderMode]);
}

let hasGraphicsCard: boolean | undefined;

function release(context: WebGL2RenderingContext | null | undefined): void {
  context?.getExtension("WEBGL_lose_context")?.loseContext();
}

/** WebGL in software is slower than the DOM renderer. */
function probeGraphicsCard(): boolean {
  const context = document.createElement("canvas").getContext("webgl2", { failIfMajorPerformanceCaveat: true });
  const info = context?.getExtension("WEBGL_debug_renderer_info");
  const name = String(info && context?.getParameter(info.UNMASKED_RENDERER_WEBGL));
  release(context);
  return context !== null && !/swiftshader|llvmpipe|software|basic render/i.test(name);
}

/**
 * Draws with WebGL, if that is wanted and works, until the returned function is called.
 * Chromium allows 16 contexts, so only the terminals in view hold one.
 */
export function accelerate(
  terminal: Terminal,
  renderer: Settings["terminal.renderer"],
  onLost: () => void,
): (() => void) | undefined {
  if (renderer === "auto") hasGraphicsCard ??= probeGraphicsCard();
  if (renderer === "dom" || (renderer === "auto" && !hasGraphicsCard)) return undefined;
  let addon: WebglAddon;
  try {
    addon = new WebglAddon();
    terminal.loadAddon(addon);
  } catch {
    return undefined;
  }
  const canvas = terminal.element?.querySelector<HTMLCanvasElement>(".xterm-screen > canvas:not([class])");
  addon.onContextLoss(() => {
    addon.dispose();
    onLost();
  });
  return () => {
    addon.dispose();
    release(canvas?.getContext("webgl2"));
  };
}
