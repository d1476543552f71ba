import type { MoveProgress, MoveStep } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import { formatBytes } from "../text/format";
import { Button } from "../ui/button";
import { attempt } from "../ui/notices";

const doings: Partial<Record<MoveStep, string>> = {
  waiting: "Waiting for what runs to end",
  sending: "Sending",
  checking: "Checking the copy",
  switching: "Switching over",
};

/** The threads whose last move the user has cancelled, which is then no failure. */
export const cancelled = new Set<string>();

export function Progress({ move: { thread, to, step, bytes = 0, total, reason } }: { move: MoveProgress }) {
  const title = to === "host" ? "Moving to your computer" : "Bringing it back";
  const sending = step === "sending" && total;
  const cancel = () => {
    cancelled.add(thread);
    return attempt(() => engine.call("threads.cancelMove", { thread }));
  };
  return (
    <div class="row move-progress">
      <div class="stack tight grow">
        <span>{title}</span>
        <progress aria-label={title} value={sending ? bytes / total : undefined} />
        <span class="hint">
          {reason ?? (sending ? `${formatBytes(bytes)} of ${formatBytes(total)}` : doings[step])}
        </span>
      </div>
      {step !== "switching" && <Button onClick={cancel}>Cancel the move</Button>}
    </div>
  );
}
