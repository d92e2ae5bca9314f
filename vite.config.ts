import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  root: "src/ui",
  plugins: [react()],
  logLevel: "warn",
  build: {
    outDir: "../../dist/ui",
    emptyOutDir: true,
    license: { fileName: "licences.md" },
    // The content security policy allows no data: URLs.
    assetsInlineLimit: 0,
    // The files come over loopback, where size costs little.
    chunkSizeWarningLimit: 2000,
  },
});
