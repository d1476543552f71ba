import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Segments } from "../ui/fields";
import { lazy } from "../ui/lazy";
import { Opening } from "../ui/screen";
import { hasViewer, Viewer } from "../viewers/viewer";
import { fetchUnsaved } from "./unsaved";

const Editor = lazy(
  async () => (await import("../editor/editor")).Editor,
  () => <Opening />,
);

const textWithViewer = /\.(md|markdown|svg|json|geojson|webmanifest|csv|tsv|html?)$/i;

const modes = [
  { id: "view" as const, name: "View" },
  { id: "edit" as const, name: "Edit" },
];

/** A file in its viewer, or in the editor. A text format has both. */
export function FileView({ thread, path, tools }: { thread: string; path: string; tools: ComponentChildren }) {
  const both = hasViewer(path) && textWithViewer.test(path);
  const [mode, setMode] = useState<"view" | "edit">(hasViewer(path) ? "view" : "edit");
  const [edited, setEdited] = useState(mode === "edit");
  const choose = (next: typeof mode) => {
    setMode(next);
    setEdited(edited || next === "edit");
  };
  useEffect(() => {
    if (both) fetchUnsaved(thread, path).then((unsaved) => unsaved && choose("edit"), console.warn);
  }, [thread, path]);
  return (
    <div class="file-view">
      {(both || tools) && (
        <div class="file-bar">
          <bdi class="one-line grow hint" title={path}>
            {path}
          </bdi>
          {both && <Segments label="Show as" value={mode} options={modes} onChange={choose} />}
          {tools}
        </div>
      )}
      {mode === "view" && <Viewer thread={thread} path={path} />}
      {edited && <Editor thread={thread} path={path} hidden={mode !== "edit"} />}
    </div>
  );
}
