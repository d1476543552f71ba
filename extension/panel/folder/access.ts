import { folderHandle, keepFolder } from "../../folders";
import { inExtension } from "../host";
import { engine } from "../state/engine";

declare function showDirectoryPicker(options: { id: string; mode: "readwrite" }): Promise<FileSystemDirectoryHandle>;

/** Undefined if the user cancels. */
export async function pickFolder(): Promise<FileSystemDirectoryHandle | undefined> {
  if (!("showDirectoryPicker" in globalThis)) {
    throw new Error("This browser has its File System Access API turned off. In Brave, turn it on at brave://flags.");
  }
  try {
    return await showDirectoryPicker({ id: "folder", mode: "readwrite" });
  } catch (error) {
    if (error instanceof DOMException && error.name === "AbortError") return undefined;
    throw error;
  }
}

/** It needs a click, and gives the id under which the engine finds the folder. */
export async function allow(handle: FileSystemDirectoryHandle): Promise<string> {
  if ((await handle.requestPermission({ mode: "readwrite" })) !== "granted") {
    throw new Error(
      `The browser did not allow Bobbin to edit “${handle.name}”. If it asked nothing, open Bobbin in a tab and try there.`,
    );
  }
  const id = await keepFolder(handle);
  await folderHandle(id); // Holds the permission until the engine has a handle of its own.
  return id;
}

export async function allowAgain(thread: string, folder: string): Promise<void> {
  if (!inExtension) return; // The host needs nobody's leave.
  const handle = await folderHandle(folder);
  if (!handle) throw new Error("The browser no longer knows this folder. Unlink it, and link it again.");
  await allow(handle);
  // A running turn would be refreshed in the middle of its work.
  const { status } = await engine.call("threads.get", { thread });
  if (status !== "running") await engine.call("folder.refresh", { thread });
}
