import type { Thread } from "../../../wasm/embed/api.gen";
import type { OpenThread } from "../state/open-thread";
import { families, settings } from "../state/overview";
import { go } from "../state/route";
import { formatCount, formatTokens } from "../text/format";
import { formatCost } from "../text/money";
import { ErrorNote } from "../ui/action";
import { Button } from "../ui/button";
import { openDialog } from "../ui/dialog";
import { changeLimits, formatLimit } from "./limits";
import { describeUse, useSpend } from "./report";

/** How full the model's context is. It leads to what the thread has cost. */
export function UsageButton({ open }: { open: OpenThread }) {
  const thread = open.state.value;
  if (!thread?.contextUsed) return null;
  const percent = percentUsed(thread);
  const show = () => openDialog("This thread’s usage", (close) => <Usage open={open} close={close} />);
  return (
    <Button look="quiet" class="usage" onClick={show}>
      <svg class="icon ring" viewBox="0 0 24 24" aria-hidden="true">
        <circle cx="12" cy="12" r="9" />
        <circle cx="12" cy="12" r="9" pathLength={100} stroke-dasharray={`${percent} 100`} />
      </svg>
      <span class="unseen">Context used: </span>
      {percent}%
    </Button>
  );
}

function percentUsed({ contextUsed, contextTokens }: Thread): number {
  return Math.min(Math.ceil((100 * contextUsed) / contextTokens), 100);
}

function Usage({ open, close }: { open: OpenThread; close(): void }) {
  const thread = open.state.value;
  const { value: report, error } = useSpend({ thread: open.id });
  if (!thread) return null;
  const showAll = () => {
    close();
    go({ screen: "spend" });
  };
  return (
    <div class="stack">
      <div class="group">
        <div class="setting wrap">
          <strong class="grow">Context</strong>
          <span class="amount">
            {formatCount(thread.contextUsed)} of {formatTokens(thread.contextTokens)} tokens
          </span>
          <progress aria-label="Context used" value={percentUsed(thread)} max={100} />
          <p class="hint full">Before it fills, earlier messages are summarised.</p>
        </div>
        {report && (
          <div class="setting wrap">
            <strong class="grow">Cost</strong>
            <span class="amount">{formatCost(report.total)}</span>
            <p class="hint full">
              {describeUse(report.total)}
              {report.total.cacheRead > 0 && ` · ${formatCount(report.total.cacheRead)} from the cache`}
              {families.value.has(thread.id) && " · with its tasks"}
            </p>
          </div>
        )}
        <div class="setting">
          <strong class="grow">Limit</strong>
          <span class="amount">
            {thread.parent ? "Its thread’s" : formatLimit(thread.spendLimit ?? settings.value?.threadLimit)}
          </span>
        </div>
      </div>
      <ErrorNote text={error} />
      <div class="buttons end">
        <Button onClick={showAll}>All spend</Button>
        <Button onClick={() => changeLimits(thread)}>Change limits</Button>
      </div>
    </div>
  );
}
