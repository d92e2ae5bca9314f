import { createRequire } from "node:module";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

const ENTITIES = "decode-named-character-reference";

export default defineConfig({
  root: "src/ui",
  plugins: [react()],
  // The Markdown parser's build for browsers decodes entities with the DOM, which a worker does not have.
  resolve: { alias: { [ENTITIES]: createRequire(import.meta.url).resolve(ENTITIES) } },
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
