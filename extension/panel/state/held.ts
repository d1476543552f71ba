// The files that wait with a draft. Each has a copy in this browser, so that it outlives the panel.

import { limits } from "../../../wasm/embed/api.gen";
import { filesOf, type Picked, sizeOf } from "../transfer/pick";
import { dropKept, fetchKept, keep } from "./kept";

const mostFiles = 2000;

/** Returns the copy's id, or nothing if there is no room for one, or it would take too long to make. */
export async function hold(picked: Picked): Promise<string | undefined> {
  if (sizeOf(picked) > limits.fileBytes || filesOf(picked).length > mostFiles) return undefined;
  const id = crypto.randomUUID();
  return keep("attachments", id, picked).then(
    () => id,
    () => undefined,
  );
}

export function fetchHeld(id: string): Promise<Picked | undefined> {
  return fetchKept<Picked>("attachments", id).catch(() => undefined);
}

export function releaseHeld(ids: string[]): void {
  if (ids.length > 0) dropKept("attachments", (id) => ids.includes(id)).catch(console.warn);
}
