import type { ApiEvent } from "../../wasm/embed/api.gen";
import type { Ending } from "../background/endings";
import { clip } from "../panel/text/format";

const longestText = 200;

/** Tells the service worker how each turn ends. */
export function watchEndings(): (event: ApiEvent) => void {
  /** The last reply of each thread that is running. */
  const running = new Map<string, string>();
  return ({ type, thread = "", state, message }) => {
    if (message?.role === "assistant" && running.has(thread)) {
      const text = message.blocks.flatMap((block) => (block.type === "text" && block.text) || []).join(" ");
      running.set(thread, clip(text, longestText).replace(/[*`#|]/g, ""));
    }
    if (type === "deleted") running.delete(thread);
    if (!state) return;
    const reply = running.get(thread);
    if (state.status === "running") running.set(thread, reply ?? "");
    else if (running.delete(thread)) {
      const ending: Ending = { thread, title: state.title, status: state.status, text: state.reason ?? reply ?? "" };
      chrome.runtime.sendMessage({ type: "page.ended", ending }).catch(console.warn);
    }
  };
}
