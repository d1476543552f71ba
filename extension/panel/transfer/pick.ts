// Turns what the user picks, drops or pastes into files and whole folders.

import { limits } from "../../../wasm/embed/api.gen";
import { formatBytes } from "../text/format";

export interface PickedFolder {
  name: string;
  files: { path: string; file: File }[];
  /** The names of what was left out of it. */
  skipped: string[];
}

export type Picked = File | PickedFolder;

const skippedNames = new Set([".git", "node_modules"]);
const clutter = new Set([".DS_Store", "Thumbs.db"]);

export function filesOf(picked: Picked): File[] {
  return picked instanceof File ? [picked] : picked.files.map(({ file }) => file);
}

export function sizeOf(picked: Picked): number {
  return filesOf(picked).reduce((sum, { size }) => sum + size, 0);
}

/** Why something cannot go into a workspace, if it cannot. */
export function refusalOf(picked: Picked): string | undefined {
  const files = filesOf(picked);
  const large = files.find(({ size }) => size > limits.fileBytes);
  if (large) return `${large.name} has ${formatBytes(large.size)}. The limit is ${formatBytes(limits.fileBytes)}.`;
  if (files.length === 0) return `The folder ${picked.name} has no files to add.`;
  if (files.length > limits.files) return `${picked.name} has more than ${limits.files.toLocaleString("en")} files.`;
  if (sizeOf(picked) <= limits.workspaceBytes) return undefined;
  return `${picked.name} has ${formatBytes(sizeOf(picked))}. The limit is ${formatBytes(limits.workspaceBytes)}.`;
}

/** What a file input gave, which is one folder if it asked for one. */
export function pickedFrom(files: File[]): Picked[] {
  const name = files[0]?.webkitRelativePath.split("/")[0];
  if (!name) return files;
  const folder: PickedFolder = { name, files: [], skipped: [] };
  for (const file of files) {
    const path = file.webkitRelativePath.slice(name.length + 1);
    if (!path.split("/").some((part) => skips(folder, part))) folder.files.push({ path, file });
  }
  return [folder];
}

/** Must be called within the event, as a transfer is emptied after it. */
export function transferred({ items }: DataTransfer): Promise<Picked[]> {
  return Promise.all(
    [...items].flatMap((item): Promise<Picked> | [] => {
      const entry = item.webkitGetAsEntry();
      if (entry?.isDirectory) return readFolder(entry as FileSystemDirectoryEntry);
      const file = item.getAsFile();
      return file ? Promise.resolve(file) : [];
    }),
  );
}

async function readFolder(top: FileSystemDirectoryEntry): Promise<PickedFolder> {
  const folder: PickedFolder = { name: top.name, files: [], skipped: [] };
  const add = async (entry: FileSystemEntry): Promise<void> => {
    if (folder.files.length > limits.files) return;
    if (entry.isFile) {
      const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
      folder.files.push({ path: entry.fullPath.slice(top.fullPath.length + 1), file });
      return;
    }
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    for (;;) {
      const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
      if (batch.length === 0) return;
      await Promise.all(batch.filter(({ name }) => !skips(folder, name)).map(add));
    }
  };
  await add(top).catch((error) => {
    throw new Error(`The folder ${top.name} cannot be read. ${error.message}`);
  });
  return folder;
}

function skips({ skipped }: PickedFolder, name: string): boolean {
  if (skippedNames.has(name) && !skipped.includes(name)) skipped.push(name);
  return skippedNames.has(name) || clutter.has(name);
}
