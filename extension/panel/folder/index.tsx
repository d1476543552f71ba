// What the rest of the panel needs of a folder on disk. Its code loads when it is first used.

import { FolderSync } from "lucide";
import { engine } from "../state/engine";
import { go } from "../state/route";
import { openDialog } from "../ui/dialog";
import { lazy } from "../ui/lazy";
import type { MenuItem } from "../ui/menu";
import { attempt } from "../ui/notices";

export const FolderScreen = lazy(async () => (await import("./folder-screen")).FolderScreen);
export const FolderBar = lazy(async () => (await import("./folder-bar")).FolderBar);
export const FolderFailed = lazy(async () => (await import("./folder-bar")).FolderFailed);

/** Calls `link` with the thread, which it may have to make first. */
export type LinkTarget = (link: (thread: string) => Promise<void>) => Promise<void>;

export async function offerLink(target: LinkTarget): Promise<void> {
  const { LinkDialog } = await import("./link-dialog");
  openDialog("Link a folder on disk", (close) => <LinkDialog target={target} close={close} />);
}

/** Shows a thread's folder, or offers to link one. */
export async function openFolder(thread: string): Promise<void> {
  const { folder, place } = await engine.call("threads.get", { thread });
  if (place === "host") throw new Error("This thread runs on your computer. Bring it back to link a folder here.");
  if (folder) go({ screen: "folder", thread });
  else await offerLink((link) => link(thread));
}

export function folderItem(open: () => Promise<void>): MenuItem {
  return { label: "Folder on disk", icon: FolderSync, run: () => attempt(open) };
}
