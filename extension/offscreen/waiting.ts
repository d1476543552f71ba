import type { ApiEvent, Thread, ThreadList } from "../../wasm/embed/api.gen";
import type { Waiting } from "../background/attention";

/** Tells the service worker when a thread comes to rest, and which threads wait for an answer. */
export function watchThreads(call: (method: string, params: unknown) => Promise<unknown>): (event: ApiEvent) => void {
  const waiting = new Map<string, Waiting>();
  /** The threads of other agents, which are idle between any two calls. */
  const driven = new Set<string>();
  const note = ({ id, title, question, agent }: Thread) => {
    if (agent?.drives) driven.add(id);
    if (question) waiting.set(id, { thread: id, title, question: question.id, text: question.text });
    else waiting.delete(id);
  };
  const report = (thread?: string) =>
    chrome.runtime.sendMessage({ type: "page.rest", thread, waiting: [...waiting.values()] }).catch(console.warn);
  const recall = async () => {
    const { threads } = (await call("threads.list", {})) as ThreadList;
    waiting.clear();
    for (const { id } of threads.filter(({ status }) => status === "waiting"))
      note((await call("threads.get", { thread: id })) as Thread);
    await report();
  };
  return ({ type, thread = "", state, status }) => {
    const waited = waiting.has(thread);
    if (type === "ready" || type === "host") recall().catch(console.warn);
    if (state) note(state);
    if (type === "deleted") waiting.delete(thread);
    if (status === "idle" && driven.has(thread)) return;
    if (status && status !== "running") void report(thread);
    else if (waited && !waiting.has(thread)) void report(state?.status === "running" ? undefined : thread);
  };
}
