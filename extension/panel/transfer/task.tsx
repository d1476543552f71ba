import { type Signal, signal } from "@preact/signals";
import { messageOf } from "../state/engine";
import { formatBytes } from "../text/format";
import { Button } from "../ui/button";
import { showNotice, tell } from "../ui/notices";
import type { Watcher } from "./download";

interface Amount {
  bytes: number;
  total?: number | undefined;
}

/** Runs a transfer under a notice that shows its progress and can cancel it. */
export async function runTransfer(title: string, work: (watcher: Watcher) => Promise<void>): Promise<void> {
  const amount = signal<Amount>({ bytes: 0 });
  const abort = new AbortController();
  const dismiss = showNotice(<Progress title={title} amount={amount} abort={abort} />);
  try {
    await work({
      signal: abort.signal,
      progress(bytes, total) {
        amount.value = { bytes, total };
      },
    });
  } catch (error) {
    if (!abort.signal.aborted) tell(messageOf(error), "danger");
  } finally {
    dismiss();
  }
}

function Progress(props: { title: string; amount: Signal<Amount>; abort: AbortController }) {
  const { bytes, total } = props.amount.value;
  const moved = bytes === total;
  return (
    <div class="notice">
      <div class="stack tight grow">
        <span>{props.title}</span>
        <progress aria-label={props.title} value={total && !moved ? bytes / total : undefined} />
        <span class="hint" aria-hidden="true">
          {moved ? "Checking" : formatBytes(bytes)}
          {total && !moved ? ` of ${formatBytes(total)}` : ""}
        </span>
      </div>
      {!moved && <Button onClick={() => props.abort.abort()}>Cancel</Button>}
    </div>
  );
}
