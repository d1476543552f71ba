import type { ApiEvent, Thread, ThreadSummary } from "../../wasm/embed/api.gen";
import type { Ending } from "../background/endings";
import { needsUser } from "../panel/tasks/family";
import { clip } from "../panel/text/format";

const longestText = 200;

type Heard = Partial<Omit<ApiEvent, "state">> & { state?: ThreadSummary & Partial<Thread> };

/** Reports how each turn ends. */
export function watchEndings(report: (ending: Ending) => Promise<unknown>): (event: Heard) => void {
  /** The last reply of each thread that is running. */
  const running = new Map<string, string>();
  /** The threads whose turn is only a run of a saved script. That has an event of its own, which says whether it worked. */
  const scripted = new Set<string>();
  /** The saved scripts that have been seen to run. Any other was cut off by the browser's end, which no turn reports. */
  const watched = new Set<string>();
  return ({ type, thread = "", state, message, run }) => {
    if (run?.status === "running") watched.add(run.script);
    if (
      run?.status === "failed" ||
      run?.status === "missed" ||
      (run?.status === "unknown" && !watched.has(run.script))
    ) {
      const text = clip(run.text ?? "", longestText);
      report({ thread: run.thread, title: run.name, status: run.status, text }).catch(console.warn);
    }
    if (message?.run) scripted.add(thread);
    else if (message?.source || type === "deleted") scripted.delete(thread);
    if (message?.role === "assistant" && running.has(thread)) {
      const text = message.blocks.flatMap((block) => (block.type === "text" && block.text) || []).join(" ");
      running.set(thread, clip(text, longestText).replace(/[*`#|]/g, ""));
    }
    if (type === "deleted") running.delete(thread);
    // Another agent's every call is a turn.
    if (!state || state.agent?.drives) return;
    const reply = running.get(thread);
    if (state.status === "running") running.set(thread, reply ?? "");
    else if (running.delete(thread)) {
      // A task's end is its parent's news.
      if (state.parent && !needsUser(state)) return;
      if (state.status === "idle" && scripted.has(thread)) return;
      const text = state.question?.text ?? state.reason ?? reply ?? "";
      report({ thread, title: state.title, status: state.status, text }).catch(console.warn);
    }
  };
}
