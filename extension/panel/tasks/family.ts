// Which threads are tasks of which, and how each stands.

import type { Status, ThreadSummary } from "../../../wasm/embed/api.gen";

/** The tasks of each thread, in the order of their start. */
export type Families = ReadonlyMap<string, ThreadSummary[]>;

export function familiesOf(threads: ThreadSummary[]): Families {
  const numberOf = ({ id }: ThreadSummary) => Number(id.slice(id.lastIndexOf("_") + 1));
  const tasks = threads.filter(({ parent }) => parent).sort((a, b) => numberOf(a) - numberOf(b));
  return Map.groupBy(tasks, ({ parent = "" }) => parent);
}

/** The tasks below a thread that have yet to end, each before its own. */
export function openTasks(families: Families, id: string): ThreadSummary[] {
  return (families.get(id) ?? [])
    .filter(({ ended }) => !ended)
    .flatMap((task) => [task, ...openTasks(families, task.id)]);
}

export function needsUser({ ended, status }: ThreadSummary): boolean {
  return !ended && status !== "running" && status !== "idle";
}

const heldWords: Partial<Record<Status, string>> = {
  waiting: "Needs your answer",
  interrupted: "Interrupted",
  failed: "Failed",
  stopped: "Paused",
};

/** A task's state in words, and the status that it looks like. */
export function describeTask(task: ThreadSummary): [words: string, look: Status] {
  if (task.ended) return task.ended === "done" ? ["Done", "idle"] : ["Stopped", "stopped"];
  if (!needsUser(task)) return ["Working", "running"];
  return [heldWords[task.status] ?? "", task.status === "stopped" ? "waiting" : task.status];
}

/** What a thread's tasks add to its own state, if they matter more. */
export function describeFamily(families: Families, thread: ThreadSummary): [words: string, look: Status] | undefined {
  const open = openTasks(families, thread.id);
  if (open.length === 0 || (thread.status !== "idle" && thread.status !== "running")) return undefined;
  if (open.some(needsUser)) return ["A task needs you", "waiting"];
  return thread.status === "idle" ? ["Tasks at work", "running"] : undefined;
}
