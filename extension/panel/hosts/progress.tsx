import type { MoveProgress, MoveStep } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import { formatBytes } from "../text/format";
import { Button } from "../ui/button";
import { attempt } from "../ui/notices";
import { Reason } from "./reason";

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
  const cancel = async () => {
    cancelled.add(thread);
    await engine.call("threads.cancelMove", { thread }).catch((error) => {
      cancelled.delete(thread);
      throw error;
    });
  };
  const amount = sending ? `${formatBytes(bytes)} of ${formatBytes(total)}` : doings[step];
  return (
    <div class="move-progress">
      <div class="row">
        <span class="grow">{title}</span>
        {step !== "switching" && (
          <Button class="link" onClick={() => attempt(cancel)}>
            Cancel<span class="unseen"> the move</span>
          </Button>
        )}
      </div>
      <progress aria-label={title} value={sending ? bytes / total : undefined} />
      <p class="hint">{reason ? <Reason text={reason} /> : amount}</p>
    </div>
  );
}
