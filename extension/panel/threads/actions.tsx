import { FileDown, FileText, Pencil, Pin, PinOff, Trash2 } from "lucide";
import { useState } from "preact/hooks";
import type { ExportFormat, ThreadSummary } from "../../../wasm/embed/api.gen";
import { isOutOfReach, moveItems } from "../hosts";
import { engine } from "../state/engine";
import { families, titleOf } from "../state/overview";
import { goToThread, leaveThread } from "../state/route";
import { downloadThread } from "../transfer/download";
import { runTransfer } from "../transfer/task";
import { importBundle } from "../transfer/upload";
import { confirmDanger, DialogForm, openDialog } from "../ui/dialog";
import { TextField } from "../ui/fields";
import type { MenuItem } from "../ui/menu";
import { attempt, tell } from "../ui/notices";

export function isDamaged(thread: ThreadSummary): boolean {
  return thread.problem?.kind === "corrupt";
}

/** A thread's menu, with `extra` items before the last. */
export function threadMenu(thread: ThreadSummary, extra: MenuItem[] = []): MenuItem[] {
  const pinned = !thread.pinned;
  const changes: MenuItem[] = [
    {
      label: "Rename",
      icon: Pencil,
      run: () => renameThread(thread),
    },
    {
      label: pinned ? "Pin" : "Unpin",
      icon: pinned ? Pin : PinOff,
      run: () => attempt(() => engine.call("threads.update", { thread: thread.id, pinned })),
    },
  ];
  return [
    ...(isDamaged(thread) || isOutOfReach(thread) || thread.parent ? [] : changes),
    { label: "Export as .bobbin", icon: FileDown, run: () => exportThread(thread, "bundle") },
    { label: "Export as Markdown", icon: FileText, run: () => exportThread(thread, "markdown") },
    ...extra,
    ...moveItems(thread),
    { label: "Delete", icon: Trash2, danger: true, run: () => deleteThread(thread) },
  ];
}

/** Asks for the title, unless one is given. */
export function renameThread(thread: ThreadSummary, title = ""): void {
  if (title) void attempt(() => engine.call("threads.update", { thread: thread.id, title }));
  else openDialog("Rename thread", (close) => <Rename thread={thread} close={close} />);
}

export function exportThread(thread: ThreadSummary, format: ExportFormat): Promise<void> {
  return runTransfer(`Exporting “${titleOf(thread)}”`, async (watcher) => {
    const warning = await downloadThread(thread.id, format, watcher);
    if (warning) tell(warning, "warning");
  });
}

export function importThread(file: File): Promise<void> {
  return runTransfer(`Importing ${file.name}`, async (watcher) => {
    const thread = await importBundle(file, watcher);
    goToThread(thread.id);
    tell("Imported as a new thread.");
  });
}

export function deleteThread(thread: ThreadSummary): void {
  confirmDanger({
    title: "Delete this thread?",
    text: `“${titleOf(thread)}”${families.value.has(thread.id) ? ", its tasks" : ""} and its files will be deleted for good.`,
    verb: "Delete",
    async work() {
      await engine.call("threads.delete", { thread: thread.id });
      leaveThread(thread.id);
    },
  });
}

function Rename({ thread, close }: { thread: ThreadSummary; close(): void }) {
  const [title, setTitle] = useState(thread.title);
  const rename = () => engine.call("threads.update", { thread: thread.id, title: title.trim() });
  return (
    <DialogForm verb="Rename" work={rename} close={close}>
      <TextField label="Title" value={title} onInput={setTitle} />
    </DialogForm>
  );
}
