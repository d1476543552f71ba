import { Pencil, Search } from "lucide";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { FileInfo } from "../../../wasm/embed/api.gen";
import { engine, kindOf, messageOf } from "../state/engine";
import { hrefOf, leaveThread, openFile } from "../state/route";
import { count, formatBytes } from "../text/format";
import { ErrorNote } from "../ui/action";
import { useAnswer } from "../ui/answer";
import { Button } from "../ui/button";
import { Icon, Spinner } from "../ui/icon";
import { pick } from "../ui/picker";
import { Opening } from "../ui/screen";
import { addPicked, createFile } from "./actions";
import { Tree } from "./tree";
import { TreeState } from "./tree-state";
import { unsavedPaths, unsavedVersion } from "./unsaved";
import { useFilesVersion } from "./version";

const pageLength = 1000;
const mostFound = 200;
const typingMilliseconds = 120;

/** It outlives the screen, so that the way back from a file leads to the same place. */
let last: { thread: string; tree: TreeState; query: string; path?: string } | undefined;

export function placeIn(thread: string) {
  if (last?.thread !== thread) {
    const tree = new TreeState((range) => engine.call("files.children", { thread, limit: pageLength, ...range }));
    last = { thread, tree, query: "" };
  }
  return last;
}

/** The tree of a thread's files, and the search over their names. */
export function Browser({ thread, path }: { thread: string; path: string | undefined }) {
  const place = useMemo(() => placeIn(thread), [thread]);
  const { tree } = place;
  const element = useRef<HTMLDivElement>(null);
  const [query, setQuery] = useState(place.query);
  const version = useFilesVersion(thread);
  const found = useFound(thread, query.trim(), version);
  place.query = query;
  const [totals, error] = [tree.totals.value, tree.error.value];

  useEffect(() => void tree.refresh(), [tree, version]);
  useEffect(() => void (place.path && tree.reveal(place.path)), [tree, place.path]);
  useEffect(() => {
    if (kindOf(error) === "not_found") leaveThread(thread);
  }, [thread, error]);
  const focusTree = () => element.current?.querySelector<HTMLElement>(".tree")?.focus();
  useLayoutEffect(() => {
    if (!path && document.activeElement?.matches("body, h1")) focusTree();
  }, [path, Boolean(totals)]);

  const choose = (file: FileInfo) => (file.kind === "folder" && !found.value ? tree.toggle(file.path) : open(file));
  const open = (file: FileInfo) => {
    if (file.kind !== "folder") return openFile(thread, file.path);
    setQuery("");
    void tree.reveal(`${file.path}/.`);
  };
  const rows = useMemo(() => found.value?.files.map((file) => ({ file, depth: 0 })), [found.value]) ?? tree.rows.value;
  const problem = found.error ?? (error ? messageOf(error) : undefined);
  return (
    <div class="browser" ref={element}>
      {Boolean(totals?.total) && (
        <search class="search" aria-label="Files">
          {found.busy && query ? <Spinner /> : <Icon of={Search} />}
          <input
            type="search"
            aria-label="Find a file by name"
            placeholder="Find a file by name"
            value={query}
            onInput={(event) => setQuery(event.currentTarget.value)}
            onKeyDown={(event) => {
              if (event.isComposing || !["ArrowDown", "Enter"].includes(event.key)) return;
              event.preventDefault();
              const [best] = (!found.busy && found.value?.files) || [];
              if (event.key === "Enter" && best) open(best);
              else focusTree();
            }}
          />
        </search>
      )}
      <Edited thread={thread} except={path} />
      {problem && (
        <div class="stack tight trouble">
          <ErrorNote text={problem} />
          <Button onClick={() => tree.refresh()}>Try again</Button>
        </div>
      )}
      {rows.length > 0 ? (
        <Tree
          key={found.value ? "found" : "all"}
          {...{ thread, rows, choose }}
          flat={Boolean(found.value)}
          current={found.value ? path : place.path}
          readAfter={(row) => tree.readAfter(row)}
        />
      ) : (
        <div class="scroller">
          {totals?.total === 0 && <NoFiles thread={thread} />}
          {Boolean(totals?.total) && <p class="empty">No file has that in its path. Try fewer letters.</p>}
          {!totals && !problem && <Opening />}
        </div>
      )}
      {totals && totals.total > 0 && (
        <p class="hint browser-foot" role="status">
          {found.value
            ? `${count(found.value.total, "file")} found${found.value.total > mostFound ? `; the best ${mostFound} are shown` : ""}`
            : `${count(totals.total, "file")} · ${formatBytes(totals.bytes)}`}
        </p>
      )}
    </div>
  );
}

function useFound(thread: string, query: string, version: number) {
  const latest = useRef(query);
  latest.current = query;
  return useAnswer(async () => {
    if (query) await new Promise((resolve) => setTimeout(resolve, typingMilliseconds));
    if (!query || query !== latest.current) return undefined;
    return engine.call("files.find", { thread, query, limit: mostFound });
  }, [thread, query, query && version]);
}

function Edited({ thread, except }: { thread: string; except: string | undefined }) {
  const { value: paths = [] } = useAnswer(() => unsavedPaths(thread), [thread, unsavedVersion.value]);
  return (
    <ul class="edited">
      {paths
        .filter((path) => path !== except)
        .map((path) => (
          <li key={path}>
            <a class="row" href={hrefOf({ screen: "files", thread, path })}>
              <Icon of={Pencil} />
              <span class="one-line">Unsaved edits in {path}</span>
            </a>
          </li>
        ))}
    </ul>
  );
}

function NoFiles({ thread }: { thread: string }) {
  return (
    <div class="empty stack">
      <p>
        No files yet. What Bobbin writes in this thread appears here, and you can drop in files and folders of your own.
      </p>
      <div class="buttons centred">
        <Button onClick={() => addPicked(thread, "", pick("files"))}>Add files</Button>
        <Button onClick={() => createFile(thread, "")}>New file</Button>
      </div>
    </div>
  );
}
