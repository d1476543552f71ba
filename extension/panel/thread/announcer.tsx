import { useRef } from "preact/hooks";
import type { Message, Thread } from "../../../wasm/embed/api.gen";
import type { OpenThread } from "../state/open-thread";
import { clip } from "../text/format";
import { textOf } from "../text/timeline";

/** Tells a screen reader how a turn ends, rather than every piece of its stream. */
export function Announcer({ open }: { open: OpenThread }) {
  const state = open.state.value;
  const sawTurn = useRef(false);
  sawTurn.current ||= state?.status === "running";
  return (
    <div class="unseen" role="status">
      {state && sawTurn.current && announcement(state, open.line.last.value)}
    </div>
  );
}

function announcement({ status, question, reason }: Thread, last: Message | undefined): string {
  if (status === "running") return "Bobbin is working.";
  if (status === "waiting") return `Bobbin asks: ${question?.text}`;
  if (status !== "idle") return `The turn is ${status}. ${reason ?? ""}`;
  return last?.role === "assistant" ? `Bobbin replied: ${clip(textOf(last).replace(/[*`#|]/g, ""), 400)}` : "";
}
