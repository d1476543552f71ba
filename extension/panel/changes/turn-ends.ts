import type { Entry } from "../text/timeline";

export interface TurnEnd {
  /** The turn's last message. */
  message: number;
  /** A message of the user's that came before any answer, and so may only have steered the turn. */
  next?: number | undefined;
}

/** The entries that end a turn which may have changed files. `open` means that the last turn goes on. */
export function turnEnds(entries: Entry[], open: boolean): Map<Entry, TurnEnd> {
  const ends = new Map<Entry, TurnEnd>();
  const spoken = entries.filter(({ message }) => message.role !== "note" && message.role !== "summary");
  // The steps of the first may be on an older page.
  let worked = spoken[0]?.message.role !== "user";
  for (const [at, entry] of spoken.entries()) {
    const following = spoken[at + 1]?.message;
    worked ||= entry.steps.length > 0;
    if (entry.message.role === "user" || (following ? following.role !== "user" : open)) continue;
    const answered = entry.steps.length === 0;
    const { id } = entry.steps.findLast((step) => step.result)?.result ?? entry.message;
    if (worked) ends.set(entry, { message: id, next: answered ? undefined : following?.id });
    if (answered) worked = false;
  }
  return ends;
}
