import { useHost, useTransient } from "../store.ts";

/** Keeps the page's theme at the setting, or at the system's. */
export function followTheme(): void {
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
  const apply = (): void => {
    const setting = useHost.getState().app?.settings.values["appearance.theme"] ?? "system";
    const theme = setting === "system" ? (systemIsDark.matches ? "dark" : "light") : setting;
    if (document.documentElement.dataset.theme === theme) return;
    document.documentElement.dataset.theme = theme;
    useTransient.setState({ theme });
  };
  systemIsDark.addEventListener("change", apply);
  useHost.subscribe(apply);
  apply();
}
