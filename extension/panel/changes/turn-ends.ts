import type { Message } from "../../../wasm/embed/api.gen";
import type { Entry } from "../text/timeline";

export interface TurnEnd {
  /** The turn's last message. */
  message: number;
  /** A message of the user's that came before any answer, or a task's report: either may only have steered the turn. */
  next?: number | undefined;
}

const isReport = (message?: Message) => message?.role === "note" && Boolean(message.tasks);
const begins = (message: Message) => message.role === "user" || Boolean(message.run) || isReport(message);

/** The entries that end a turn which may have changed files. `open` means that the last turn goes on. */
export function turnEnds(entries: Entry[], open: boolean): Map<Entry, TurnEnd> {
  const ends = new Map<Entry, TurnEnd>();
  const spoken = entries.filter(
    ({ message }) => begins(message) || (message.role !== "note" && message.role !== "summary"),
  );
  // The steps of the first may be on an older page.
  let worked = !spoken[0] || !begins(spoken[0].message);
  for (const [at, entry] of spoken.entries()) {
    const following = spoken[at + 1]?.message;
    worked ||= entry.steps.length > 0 || isReport(entry.message);
    if (begins(entry.message) || (following ? !begins(following) : open)) continue;
    const answered =
      !isReport(following) && (entry.steps.length === 0 || spoken[at - 1]?.message.run || following?.run);
    const { id } = entry.steps.findLast((step) => step.result)?.result ?? entry.message;
    if (worked) ends.set(entry, { message: id, next: answered ? undefined : following?.id });
    if (answered) worked = false;
  }
  return ends;
}
