import { act } from "./host/connection.ts";

/** In Tandem's own window, as opposed to a browser's tab. */
export function isAppWindow(): boolean {
  return matchMedia("(display-mode: standalone)").matches;
}

/** The app window's browser has a profile of its own, so a web page goes to the person's usual one. */
export function openUrl(url: string): void {
  if (isAppWindow()) void act("openUrl", { url });
  else window.open(url, "_blank", "noopener,noreferrer");
}
