import { type ComponentType, type ReactNode, useEffect } from "react";
import { create } from "zustand";

type Views = typeof import("./views.ts");

const useViews = create<Partial<Views>>(() => ({}));

/** Markdown and highlighting are a third of the window's code, and its first frame needs neither. */
export async function loadRichText(): Promise<void> {
  // It fails only if Tandem has quit, which the window says itself.
  useViews.setState({ ...(await import("./views.ts").catch(() => ({}))) });
}

/** Whether it is there. It is fetched at once if `needed`. */
export function useRichText(needed: boolean): boolean {
  const loaded = useViews((views) => views.Markdown !== undefined);
  useEffect(() => {
    if (needed && !loaded) void loadRichText();
  }, [needed, loaded]);
  return loaded;
}

function onceLoaded<Props extends object>(
  pick: (views: Partial<Views>) => ComponentType<Props> | undefined,
): ComponentType<Props> {
  return function Deferred(props: Props): ReactNode {
    useRichText(true);
    const View = useViews(pick);
    return View ? <View {...props} /> : null;
  };
}

export const Markdown = onceLoaded((views) => views.Markdown);
export const FileView = onceLoaded((views) => views.FileView);
export const DiffView = onceLoaded((views) => views.DiffView);
