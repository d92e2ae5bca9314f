import { CLI, type Home } from "../home.ts";

/** The home, with a `tandem` whose Node names another platform or processor. Native packages cannot load under it. */
export function pretending(home: Home, machine: { platform: NodeJS.Platform; arch?: string }) {
  const properties = Object.fromEntries(
    Object.entries({ arch: "x64", ...machine }).map(([key, value]) => [key, { value }]),
  );
  const script = `Object.defineProperties(process, ${JSON.stringify(properties)})`;
  return { ...home, command: [process.execPath, "--import", `data:text/javascript,${script}`, CLI] };
}
