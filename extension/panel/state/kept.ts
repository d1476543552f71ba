// What belongs to this browser's panel and is too large for localStorage.

import { type IDBPDatabase, openDB } from "idb";

type Shelf = "attachments" | "edits";

let opening: Promise<IDBPDatabase> | undefined;

async function database(): Promise<IDBPDatabase> {
  opening ??= openDB("panel", 1, {
    upgrade(created) {
      created.createObjectStore("attachments");
      created.createObjectStore("edits");
    },
  });
  return opening;
}

export async function keep(shelf: Shelf, key: string, value: unknown): Promise<void> {
  const kept = await database();
  await (value === undefined ? kept.delete(shelf, key) : kept.put(shelf, value, key));
}

export async function fetchKept<T>(shelf: Shelf, key: string): Promise<T | undefined> {
  return (await database()).get(shelf, key);
}

export async function keptKeys(shelf: Shelf): Promise<string[]> {
  return (await (await database()).getAllKeys(shelf)).map(String);
}

export async function dropKept(shelf: Shelf, isStale: (key: string) => boolean): Promise<void> {
  await Promise.all((await keptKeys(shelf)).filter(isStale).map((key) => keep(shelf, key, undefined)));
}
