// The built app, told that it runs on another platform's desktop.
import { once } from "node:events";
import { runApp } from "../../../dist/host/app.js";

const [platform, paths, folder] = process.argv.slice(2);
const options = { folder, open: true, port: 0, desktop: { platform, env: process.env } };
await runApp(JSON.parse(paths), options, once(process, "SIGTERM"));
process.exit();
