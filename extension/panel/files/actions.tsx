import { AtSign, Copy, Download, FileArchive, FilePlus, FolderUp, Pencil, Trash2, Upload } from "lucide";
import { useEffect, useState } from "preact/hooks";
import type { FileInfo } from "../../../wasm/embed/api.gen";
import { draftOf } from "../state/draft";
import { engine, kindOf } from "../state/engine";
import { go, goToThread, openFile, route } from "../state/route";
import { baseName } from "../text/paths";
import { downloadFile, downloadTransfer } from "../transfer/download";
import { type Picked, refusalOf } from "../transfer/pick";
import { runTransfer } from "../transfer/task";
import { addToThread } from "../transfer/upload";
import { DialogForm, openDialog } from "../ui/dialog";
import { TextField } from "../ui/fields";
import type { MenuItem } from "../ui/menu";
import { attempt, offerUndo, tell, whileBusy } from "../ui/notices";
import { pick } from "../ui/picker";
import { unsavedPaths } from "./unsaved";

type Entry = Pick<FileInfo, "path" | "kind">;

export function fileMenu(thread: string, file: Entry): MenuItem[] {
  const { path } = file;
  const isFolder = file.kind === "folder";
  const mention = () => {
    draftOf(thread).attachStored(isFolder ? `${path}/` : path);
    goToThread(thread);
  };
  return [
    { label: "Add to the message", icon: AtSign, run: mention },
    ...(isFolder
      ? folderMenu(thread, path)
      : [{ label: "Download", icon: Download, run: () => download(thread, path) }]),
    { label: "Copy the path", icon: Copy, run: () => attempt(() => navigator.clipboard.writeText(path)) },
    { label: "Rename or move", icon: Pencil, run: () => renameFile(thread, file) },
    { label: "Delete", icon: Trash2, danger: true, run: () => deleteFile(thread, file) },
  ];
}

/** `folder` is "" for the whole workspace. */
export function folderMenu(thread: string, folder: string): MenuItem[] {
  return [
    { label: "New file", icon: FilePlus, run: () => createFile(thread, folder) },
    { label: "Add files", icon: Upload, run: () => addPicked(thread, folder, pick("files")) },
    { label: "Add a folder", icon: FolderUp, run: () => addPicked(thread, folder, pick("folder")) },
    {
      label: folder ? "Download as a zip" : "Download all as a zip",
      icon: FileArchive,
      run: () => zip(thread, folder),
    },
  ];
}

export function download(thread: string, path: string): Promise<void> {
  return runTransfer(`Downloading ${path}`, (watcher) => downloadFile(thread, path, watcher));
}

function zip(thread: string, folder: string): Promise<void> {
  return runTransfer("Making the zip", async (watcher) => {
    await downloadTransfer(await engine.call("files.zip", { thread, folder }), watcher);
  });
}

export function addPicked(thread: string, folder: string, arriving: Promise<Picked[]>): Promise<void> {
  return attempt(async () => {
    const all = await arriving;
    const refusal = all.map(refusalOf).find(Boolean);
    if (refusal) throw new Error(refusal);
    if (all.length === 0) return;
    await runTransfer(`Adding ${all.length > 1 ? `${all.length} items` : all[0]?.name}`, async (watcher) => {
      for (const picked of all) {
        const path = await addToThread({ thread, folder }, picked, watcher);
        if ("skipped" in picked && picked.skipped.length > 0)
          tell(`Added ${path} without ${picked.skipped.join(" and ")}.`);
        else if (baseName(path) !== picked.name.normalize()) tell(`${picked.name} was added as ${baseName(path)}.`);
      }
    });
  });
}

export function createFile(thread: string, folder: string): void {
  const create = async (path: string) => {
    const made = await engine.call("files.write", { thread, path, data: "", ifDigest: "" }).catch((error) => {
      throw kindOf(error) === "conflict" ? new Error(`${path} already exists. Choose another name.`) : error;
    });
    openFile(thread, made.path);
  };
  openDialog("New file", (close) => (
    <PathForm verb="Create" start={folder && `${folder}/`} work={create} close={close} />
  ));
}

export function renameFile(thread: string, { path }: Entry): void {
  const rename = async (to: string) => {
    const edited = (await unsavedPaths(thread)).find((other) => isWithin(other, path));
    if (edited) throw new Error(`${edited} has unsaved edits. Save or discard them first.`);
    const renamed = await engine.call("files.rename", { thread, path, to });
    const shown = shownWithin(path);
    if (shown) openFile(thread, renamed.path + shown.slice(path.length));
  };
  openDialog("Rename or move", (close) => <PathForm verb="Rename" start={path} work={rename} close={close} />);
}

export function deleteFile(thread: string, { path }: Entry): Promise<void> {
  return attempt(async () => {
    const deleting = engine.call("files.delete", { thread, path, recursive: true });
    const { revision = 0 } = await whileBusy(`Deleting ${path}`, deleting);
    if (shownWithin(path)) go({ screen: "files", thread });
    offerUndo(`Deleted ${baseName(path)}.`, () => engine.call("files.undo", { thread, revision }));
  });
}

function isWithin(path: string, folder: string): boolean {
  return `${path}/`.startsWith(`${folder}/`);
}

/** The file on screen, if it is at or under a path. */
function shownWithin(path: string): string | undefined {
  const at = route.peek();
  return at.screen === "files" && at.path && isWithin(at.path, path) ? at.path : undefined;
}

function PathForm(props: { verb: string; start: string; work(path: string): Promise<void>; close(): void }) {
  const [path, setPath] = useState(props.start);
  useEffect(() => {
    const from = path.lastIndexOf("/") + 1;
    const dot = path.lastIndexOf(".");
    document.querySelector<HTMLInputElement>("dialog input")?.setSelectionRange(from, dot > from ? dot : path.length);
  }, []);
  return (
    <DialogForm verb={props.verb} work={() => props.work(path.trim())} close={props.close}>
      <TextField label="Path" hint="A slash puts it in a folder, as in notes/plan.md." value={path} onInput={setPath} />
    </DialogForm>
  );
}
