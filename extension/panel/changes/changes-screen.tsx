import { ChevronRight, FilePen, Redo2, Undo2 } from "lucide";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ChangedFile, ChangePage } from "../../../wasm/embed/api.gen";
import { useFilesVersion } from "../files/version";
import { engine } from "../state/engine";
import { recall, remember } from "../state/local";
import { goToThread, openFile, wide } from "../state/route";
import { ErrorNote } from "../ui/action";
import { useAnswer } from "../ui/answer";
import { Button, IconButton } from "../ui/button";
import { Segments } from "../ui/fields";
import { Icon } from "../ui/icon";
import { Header, Opening } from "../ui/screen";
import { DiffView } from "./diff-view";
import { ChangeName, GitNote, headlineOf, LineCounts, RevertAll, type TurnRef } from "./parts";
import { revert } from "./revert";

const pageLength = 100;
const unfoldedAtFirst = 8;

type Layout = "inline" | "split";

const layouts: { id: Layout; name: string }[] = [
  { id: "inline", name: "Inline" },
  { id: "split", name: "Split" },
];

/** The diffs of one turn. With a path, only that file's is unfolded. */
export function ChangesScreen({ path, ...turn }: TurnRef & { path: string | undefined }) {
  const [pages, setPages] = useState(1);
  const version = useFilesVersion(turn.thread);
  const {
    value: page,
    error,
    busy,
  } = useAnswer(() => readPages(turn, pages), [turn.thread, turn.message, pages, version]);
  const [layout, setLayout] = useLayout();
  return (
    <>
      <Header title={page?.total ? headlineOf(page) : "Changes"} back={() => goToThread(turn.thread)}>
        <Segments label="Layout" value={layout} options={layouts} onChange={setLayout} />
      </Header>
      <div class="scroller">
        <div class="changes">
          <ErrorNote text={error} />
          {!page && !error && <Opening />}
          {page?.total === 0 && <p class="empty">This turn changed no files.</p>}
          {page && page.total > 0 && (
            <div class="row">
              <p class="hint grow">Reverting keeps the messages.</p>
              <RevertAll turn={turn} page={page} />
            </div>
          )}
          {page?.files.map((file, at) => (
            <FileChange
              key={file.path}
              {...{ turn, file }}
              split={layout === "split"}
              chosen={file.path === path}
              unfolded={path ? file.path === path : at < unfoldedAtFirst}
            />
          ))}
          {page && <GitNote page={page} />}
          {page?.more && (
            <Button look="quiet" class="more" busy={busy} onClick={() => setPages(pages + 1)}>
              Show more files
            </Button>
          )}
        </div>
      </div>
    </>
  );
}

/** The choice is remembered apart for the side panel and for a tab. */
function useLayout(): [Layout, (layout: Layout) => void] {
  const key = wide.value ? "diff.wide" : "diff.narrow";
  const [chosen, setChosen] = useState<Record<string, Layout>>({});
  const choose = (layout: Layout) => {
    remember(key, layout);
    setChosen({ ...chosen, [key]: layout });
  };
  return [chosen[key] ?? recall<Layout>(key) ?? (wide.value ? "split" : "inline"), choose];
}

async function readPages(turn: TurnRef, pages: number): Promise<ChangePage> {
  let page = await engine.call("changes.list", { ...turn, limit: pageLength });
  for (let read = 1; read < pages && page.more; read++) {
    const next = await engine.call("changes.list", { ...turn, limit: pageLength, after: page.files.at(-1)?.path });
    page = { ...next, files: [...page.files, ...next.files] };
  }
  return page;
}

function FileChange(props: { turn: TurnRef; file: ChangedFile; split: boolean; chosen: boolean; unfolded: boolean }) {
  const { turn, file } = props;
  const { path, from, to } = file;
  const [open, setOpen] = useState(props.unfolded);
  const head = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => {
    if (props.chosen) head.current?.focus();
  }, [props.chosen]);
  const reapply = file.state === "reverted";
  const exists = !file.kind && file.change !== (reapply ? "added" : "deleted");
  return (
    <section class={reapply ? "group file-change reverted" : "group file-change"}>
      <div class="change-row">
        <button ref={head} type="button" class="grow" aria-expanded={open} onClick={() => setOpen(!open)}>
          <Icon of={ChevronRight} class="chevron" />
          <ChangeName file={file} />
          <LineCounts file={file} />
        </button>
        {exists && <IconButton icon={FilePen} label={`Open ${path}`} onClick={() => openFile(turn.thread, path)} />}
        <IconButton
          icon={reapply ? Redo2 : Undo2}
          label={`${reapply ? "Reapply" : "Revert"} ${path}`}
          onClick={() => revert({ ...turn, path, reapply })}
        />
      </div>
      {open && <DiffView of={{ thread: turn.thread, path, from, to }} split={props.split} />}
    </section>
  );
}
