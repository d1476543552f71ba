import { Download, FileText, Trash2 } from "lucide";
import type { FileInfo } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import type { OpenThread } from "../state/open-thread";
import { formatBytes } from "../text/format";
import { downloadFile } from "../transfer/download";
import { runTransfer } from "../transfer/task";
import { Button, IconButton } from "../ui/button";
import { confirmDanger, openDialog } from "../ui/dialog";
import { Icon } from "../ui/icon";
import { attempt } from "../ui/notices";

const mostWithAnswer = 4;

export function showFiles(open: OpenThread): void {
  openDialog("Files", () => <Files open={open} />);
}

function Files({ open }: { open: OpenThread }) {
  const { files, more } = open.files.value;
  if (files.length === 0) {
    return <p class="empty">No files yet. What Bobbin writes in this thread appears here.</p>;
  }
  return (
    <>
      <ul class="group">
        {files.map((file) => (
          <FileRow key={file.path} thread={open.id} file={file} deletable />
        ))}
      </ul>
      {more && (
        <Button look="quiet" class="more" onClick={() => attempt(() => open.loadMoreFiles())}>
          Show more
        </Button>
      )}
    </>
  );
}

/** The files that go with an answer. */
export function WrittenFiles({ thread, files }: { thread: string; files: FileInfo[] }) {
  return (
    <ul class="group written">
      {files.slice(0, mostWithAnswer).map((file) => (
        <FileRow key={file.path} thread={thread} file={file} />
      ))}
      {files.length > mostWithAnswer && <li class="setting hint">{files.length - mostWithAnswer} more in Files</li>}
    </ul>
  );
}

function FileRow({ thread, file: { path, size }, deletable }: { thread: string; file: FileInfo; deletable?: boolean }) {
  const download = () => runTransfer(`Downloading ${path}`, (watcher) => downloadFile(thread, path, watcher));
  const remove = () =>
    confirmDanger({
      title: "Delete this file?",
      text: `${path} will be removed from the thread. A rewind to a message that had it brings it back.`,
      verb: "Delete",
      work: () => engine.call("files.delete", { thread, path }),
    });
  const slash = path.lastIndexOf("/");
  return (
    <li class="setting compact">
      <Icon of={FileText} class="lead" />
      <div class="grow">
        <strong>{path.slice(slash + 1)}</strong>
        <p class="hint">
          {formatBytes(size)}
          {slash > 0 && ` · in ${path.slice(0, slash)}`}
        </p>
      </div>
      <IconButton icon={Download} label={`Download ${path}`} onClick={download} />
      {deletable && <IconButton icon={Trash2} label={`Delete ${path}`} onClick={remove} />}
    </li>
  );
}
