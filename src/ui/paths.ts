/** On a drive or a share. Elsewhere a backslash is part of a name. */
function isWindowsPath(path: string): boolean {
  return /^(?:[a-z]:|\\\\)/i.test(path);
}

/** Whether `path` is `folder` or lies there. Windows ignores case, and takes either slash. */
function isIn(path: string, folder: string): boolean {
  const spelled = (text: string): string => (isWindowsPath(folder) ? text.toLowerCase().replaceAll("\\", "/") : text);
  return spelled(`${path}/`.slice(0, folder.length + 1)) === spelled(`${folder}/`);
}

export function tildePath(path: string, home: string): string {
  return isIn(path, home) ? `~${path.slice(home.length)}` : path;
}

/** With a final slash of the path's own kind. */
export function asFolder(path: string): string {
  return /[/\\]$/.test(path) ? path : path + (isWindowsPath(path) ? "\\" : "/");
}

export function lastSegment(path: string): string {
  return path.split(/[/\\]/).findLast(Boolean) ?? path;
}

/** Relative to `folder` if it lies there. */
export function pathWithin(path: string, folder: string): string {
  return path.length > folder.length && isIn(path, folder) ? path.slice(folder.length + 1) : path;
}

export function parentOf(path: string): string {
  return path.replace(/[/\\][^/\\]*$/, "") || "/";
}

/** `name` as it is, if it is absolute already. */
export function joinPath(folder: string, name: string): string {
  if (/^(\/|[a-z]:[/\\])/i.test(name)) return name;
  return `${folder.replace(/[/\\]$/, "")}/${name.replace(/^\.\//, "")}`;
}
