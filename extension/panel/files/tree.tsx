import { ChevronRight } from "lucide";
import { useEffect, useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { FileInfo } from "../../../wasm/embed/api.gen";
import { formatBytes } from "../text/format";
import { baseName, folderOf } from "../text/paths";
import { Icon } from "../ui/icon";
import { Menu } from "../ui/menu";
import { deleteFile, fileMenu, renameFile } from "./actions";
import { iconOf } from "./icons";
import type { Row } from "./tree-state";

const rowPixels = 30;
const indentPixels = 14;
const spareRows = 8;

interface Props {
  thread: string;
  rows: Row[];
  /** The rows are search results, so each says where it is. */
  flat: boolean;
  /** The file that is open, or was last. */
  current: string | undefined;
  choose(file: FileInfo): void;
  readAfter(row: Row): void;
}

/** Draws only the rows in view, so any number of them cost the same. */
export function Tree({ thread, rows, flat, current, choose, readAfter }: Props) {
  const id = useId();
  const area = useRef<HTMLDivElement>(null);
  const [top, setTop] = useState(0);
  const [cursor, setCursor] = useState(current);
  const at = Math.max(
    rows.findIndex(({ file }) => file.path === cursor),
    0,
  );
  const first = Math.max(Math.min(top, rows.length) - spareRows, 0);
  const shown = rows.slice(first, top + Math.ceil(screen.height / rowPixels) + spareRows);
  const unfinished = shown.find((row) => row.continues);

  useEffect(() => {
    if (unfinished) readAfter(unfinished);
  }, [unfinished]);
  useLayoutEffect(() => setCursor(current), [current]);
  useLayoutEffect(() => {
    const element = area.current;
    if (!element) return;
    const [least, most] = [(at + 1) * rowPixels - element.clientHeight, at * rowPixels];
    element.scrollTop = Math.min(Math.max(element.scrollTop, least), most);
  }, [cursor, at > 0]);

  const onKeyDown = (event: KeyboardEvent) => {
    const row = rows[at];
    if (!row || event.target !== event.currentTarget || event.ctrlKey || event.metaKey || event.altKey) return;
    const moveTo = (index: number) => setCursor(rows[Math.min(Math.max(index, 0), rows.length - 1)]?.file.path);
    const page = Math.floor((area.current?.clientHeight ?? 0) / rowPixels);
    const keys: Record<string, () => unknown> = {
      ArrowDown: () => moveTo(at + 1),
      ArrowUp: () => moveTo(at - 1),
      PageDown: () => moveTo(at + page),
      PageUp: () => moveTo(at - page),
      Home: () => moveTo(0),
      End: () => moveTo(rows.length),
      ArrowRight: () => (row.open === false ? choose(row.file) : row.open && moveTo(at + 1)),
      ArrowLeft: () => (row.open ? choose(row.file) : row.depth > 0 && setCursor(folderOf(row.file.path))),
      Enter: () => choose(row.file),
      " ": () => choose(row.file),
      F2: () => renameFile(thread, row.file),
      Delete: () => {
        moveTo(rows.findLastIndex(({ file }) => `${file.path}/`.startsWith(`${row.file.path}/`)) + 1);
        return deleteFile(thread, row.file);
      },
    };
    if (event.key in keys) event.preventDefault();
    keys[event.key]?.();
  };
  return (
    <div
      ref={area}
      class="scroller tree"
      role="tree"
      aria-label={flat ? "Matching files" : "Files"}
      aria-activedescendant={at >= first && at < first + shown.length ? `${id}-${at}` : undefined}
      tabIndex={0}
      onKeyDown={onKeyDown}
      onScroll={({ currentTarget }) => setTop(Math.floor(currentTarget.scrollTop / rowPixels))}
    >
      <div style={{ height: `${rows.length * rowPixels}px`, paddingTop: `${first * rowPixels}px` }}>
        {shown.map(({ file, depth, open }, index) => (
          // biome-ignore lint/a11y/useKeyWithClickEvents: the tree has the keys
          // biome-ignore lint/a11y/useFocusableInteractive: and the focus
          <div
            key={file.path}
            id={`${id}-${first + index}`}
            class={first + index === at ? "tree-row cursor" : "tree-row"}
            style={{ paddingLeft: `${Math.min(depth, 10) * indentPixels + 4}px` }}
            role="treeitem"
            aria-level={depth + 1}
            aria-expanded={open}
            aria-selected={file.path === current}
            onClick={({ target }) => {
              setCursor(file.path);
              if (!(target as Element).closest("button, .menu")) choose(file);
            }}
            onContextMenu={(event) => {
              event.preventDefault();
              // The button's release would close a menu that opened any sooner.
              const open = () => document.querySelector<HTMLElement>(`[id="${id}-${first + index}"] button`)?.click();
              if (event.buttons) addEventListener("pointerup", () => setTimeout(open), { once: true });
              else open();
            }}
          >
            {!flat && <Icon of={ChevronRight} class="chevron" />}
            <Icon of={iconOf(file)} class={file.kind ?? ""} />
            <bdi class="one-line name" title={file.path}>
              {baseName(file.path)}
            </bdi>
            <span class="hint one-line grow">{flat && folderOf(file.path)}</span>
            {!file.kind && !flat && <span class="hint size">{formatBytes(file.size)}</span>}
            <Menu
              label={`Actions for ${baseName(file.path)}`}
              tabbable={first + index === at}
              items={() => fileMenu(thread, file)}
            />
          </div>
        ))}
      </div>
    </div>
  );
}
