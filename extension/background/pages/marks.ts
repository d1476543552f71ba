// Outlines the element that a thread's question is about, for as long as the question is open.
import type { Spot } from "./frames";
import { tell } from "./script";
import { Stored } from "./stored";

const marks = new Stored<{ thread: string; tabId: number; frameId: number }[]>("session", "pages.marks", []);

export async function mark({ script, id }: Spot): Promise<void> {
  const { thread } = script.run.call;
  await unmark(thread);
  await script.ask("mark", { id });
  await marks.update((list) => [...list, { thread, tabId: script.tab.id, frameId: script.frame }]);
}

export async function unmark(thread: string): Promise<void> {
  await marks.update((list) => {
    const own = list.filter((each) => each.thread === thread);
    for (const frame of own) tell(frame, "unmark");
    return own.length > 0 ? list.filter((each) => each.thread !== thread) : list;
  });
}
