// Edits that are not saved yet are kept in this browser, so that leaving the editor loses nothing.

import { signal } from "@preact/signals";
import { dropKept, fetchKept, keep, keptKeys } from "../state/kept";

export interface Unsaved {
  /** The whole file as it would be saved. */
  content: string;
  /** The digest of the version that was edited. */
  base: string;
}

/** Rises when a file gains or loses unsaved edits. */
export const unsavedVersion = signal(0);
const known = new Map<string, boolean>();

export async function keepUnsaved(thread: string, path: string, unsaved: Unsaved | undefined): Promise<void> {
  const key = `${thread}/${path}`;
  await keep("edits", key, unsaved);
  if (known.get(key) !== Boolean(unsaved)) unsavedVersion.value++;
  known.set(key, Boolean(unsaved));
}

export function fetchUnsaved(thread: string, path: string): Promise<Unsaved | undefined> {
  return fetchKept("edits", `${thread}/${path}`);
}

export async function unsavedPaths(thread: string): Promise<string[]> {
  return (await keptKeys("edits")).flatMap((key) => (key.startsWith(`${thread}/`) ? key.slice(thread.length + 1) : []));
}

export function forgetUnsaved(thread: string): void {
  dropKept("edits", (key) => key.startsWith(`${thread}/`)).catch(console.warn);
}
