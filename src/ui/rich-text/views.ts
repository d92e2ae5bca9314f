export { DiffView } from "./diff-view.tsx";
export { FileView } from "./file-view.tsx";
export { Markdown } from "./markdown.tsx";
