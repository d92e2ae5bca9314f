/** The machine, as far as opening a window or adding a launcher depends on it. */
export interface Desktop {
  platform: NodeJS.Platform;
  env: NodeJS.ProcessEnv;
}

export function hasOwnDisplay({ platform, env }: Desktop): boolean {
  return platform === "linux" ? Boolean(env.DISPLAY || env.WAYLAND_DISPLAY) : !env.SSH_CONNECTION;
}

/** Linux under WSL, with the person at the Windows desktop around it. */
export function isInsideWindows({ platform, env }: Desktop): boolean {
  return platform === "linux" && Boolean(env.WSL_DISTRO_NAME) && !env.SSH_CONNECTION;
}

export function hasDisplay(desktop: Desktop): boolean {
  return hasOwnDisplay(desktop) || isInsideWindows(desktop);
}
