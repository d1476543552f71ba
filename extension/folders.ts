// The folders that the user has chosen. A page stores them, and the engine's worker uses them.

import { type DBSchema, type IDBPDatabase, openDB } from "idb";

export interface KeptFolder {
  id: string;
  handle: FileSystemDirectoryHandle;
  /** When it was last linked, in Unix milliseconds. */
  used: number;
}

interface Schema extends DBSchema {
  folders: { key: string; value: KeptFolder };
}

/** The most recently linked first. */
export async function keptFolders(): Promise<KeptFolder[]> {
  return (await using((database) => database.getAll("folders"))).sort((a, b) => b.used - a.used);
}

/** A permission lasts only while some handle does. These keep it when the panel closes. */
const held = new Map<string, FileSystemDirectoryHandle | undefined>();

export async function folderHandle(id: string): Promise<FileSystemDirectoryHandle | undefined> {
  if (!held.get(id)) held.set(id, (await using((database) => database.get("folders", id)))?.handle);
  return held.get(id);
}

/** A folder that is chosen again keeps its id, so that its threads take turns at it. */
export async function keepFolder(handle: FileSystemDirectoryHandle): Promise<string> {
  const kept = await keptFolders();
  const same = await Promise.all(kept.map((old) => old.handle.isSameEntry(handle)));
  const id = kept[same.indexOf(true)]?.id ?? crypto.randomUUID();
  await using((database) => {
    const { store, done } = database.transaction("folders", "readwrite", { durability: "strict" });
    return Promise.all([store.put({ id, handle, used: Date.now() }), done]);
  });
  return id;
}

async function using<T>(work: (database: IDBPDatabase<Schema>) => Promise<T>): Promise<T> {
  const database = await openDB<Schema>("folders", 1, {
    upgrade: (empty) => void empty.createObjectStore("folders", { keyPath: "id" }),
  });
  try {
    return await work(database);
  } finally {
    database.close();
  }
}
