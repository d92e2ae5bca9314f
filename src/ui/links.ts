import { act, isAppWindow } from "./host/connection.ts";

/** The app window's browser has a profile of its own, so a web page goes to the person's usual one. */
export function openUrl(url: string): void {
  if (isAppWindow()) void act("openUrl", { url });
  else window.open(url, "_blank", "noopener,noreferrer");
}
