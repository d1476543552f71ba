import { Download } from "lucide";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import type { ChangedFile } from "../../../wasm/embed/api.gen";
import { useFilesVersion } from "../files/version";
import { engine } from "../state/engine";
import { hrefOf } from "../state/route";
import { count } from "../text/format";
import { IsDamaged } from "../thread/history";
import { downloadFile } from "../transfer/download";
import { runTransfer } from "../transfer/task";
import { useAnswer } from "../ui/answer";
import { IconButton } from "../ui/button";
import { ChangeName, GitNote, headlineOf, LineCounts, RevertAll, type TurnRef } from "./parts";

const mostShown = 5;

/** The files that a turn changed. `next` is a message that follows it, and may only have steered it. */
export function TurnChanges({ next, ...turn }: TurnRef & { next: number | undefined }) {
  const [element, setElement] = useState<HTMLElement | null>(null);
  const version = useWhileInView(element, useFilesVersion(turn.thread));
  const damaged = useContext(IsDamaged);
  const { value: page, error } = useAnswer(async () => {
    if (next && (await engine.call("changes.list", { ...turn, message: next, limit: 1 })).turn !== next)
      return undefined;
    return engine.call("changes.list", { ...turn, limit: mostShown });
  }, [turn.thread, turn.message, next, version]);
  if (error && !damaged) {
    return (
      <p class="caveat" ref={setElement}>
        This turn’s files could not be listed. {error}
      </p>
    );
  }
  if (!page?.total) return null;
  const review = hrefOf({ screen: "changes", ...turn });
  return (
    <div class="group turn-changes" ref={setElement}>
      <div class="changes-head">
        <strong class="grow one-line">{headlineOf(page)}</strong>
        <a class="button quiet" href={review}>
          Review
        </a>
        {!damaged && <RevertAll turn={turn} page={page} />}
      </div>
      <ul>
        {page.files.map((file) => (
          <FileRow key={file.path} turn={turn} file={file} />
        ))}
        {page.more && (
          <li class="change-row">
            <a class="hint" href={review}>
              {count(page.total - (page.git ?? 0) - mostShown, "more file")}
            </a>
          </li>
        )}
      </ul>
      <GitNote page={page} />
    </div>
  );
}

/** A row leads to the file itself while the turn's version is there, and its counts lead to the diff. */
function FileRow({ turn, file }: { turn: TurnRef; file: ChangedFile }) {
  const { thread } = turn;
  const { path } = file;
  const exists = file.state === "current" && file.change !== "deleted" && !file.kind;
  const diff = hrefOf({ screen: "changes", ...turn, path });
  const download = () => runTransfer(`Downloading ${path}`, (watcher) => downloadFile(thread, path, watcher));
  return (
    <li class="change-row">
      <a class="grow" href={exists ? hrefOf({ screen: "files", thread, path }) : diff}>
        <ChangeName file={file} />
      </a>
      <a href={diff} title="Show the diff">
        <span class="unseen">Diff of {path}: </span>
        <LineCounts file={file} />
      </a>
      {exists ? (
        <IconButton icon={Download} label={`Download ${path}`} onClick={download} />
      ) : (
        <span class="no-button" />
      )}
    </li>
  );
}

/** Follows a value only while an element is in view, so that a long thread's cards do not all ask again. */
function useWhileInView<T>(element: Element | null, value: T): T {
  const [inView, setInView] = useState(false);
  const seen = useRef(value);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setInView(entries.at(-1)?.isIntersecting ?? false));
    if (element) observer.observe(element);
    return () => observer.disconnect();
  }, [element]);
  if (inView) seen.current = value;
  return seen.current;
}
