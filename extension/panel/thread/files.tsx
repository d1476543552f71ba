import { Download, File, Trash2 } from "lucide";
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
          <FileRow key={file.path} thread={open.id} file={file} />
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

function FileRow({ thread, file: { path, size } }: { thread: string; file: FileInfo }) {
  const download = () => runTransfer(`Downloading ${path}`, (watcher) => downloadFile(thread, path, watcher));
  const remove = () =>
    confirmDanger({
      title: "Delete this file?",
      text: `${path} will be removed from the thread. A rewind to a message that had it brings it back.`,
      verb: "Delete",
      work: () => engine.call("files.delete", { thread, path }),
    });
  return (
    <li class="setting compact">
      <Icon of={File} class="lead" />
      <div class="grow">
        <strong>{path}</strong>
        <p class="hint">{formatBytes(size)}</p>
      </div>
      <IconButton icon={Download} label={`Download ${path}`} onClick={download} />
      <IconButton icon={Trash2} label={`Delete ${path}`} onClick={remove} />
    </li>
  );
}
