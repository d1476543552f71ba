import { useState } from "preact/hooks";
import type { SpendGroup, SpendGrouping } from "../../../wasm/embed/api.gen";
import { connectionName, connections, settings, threads, titleOf } from "../state/overview";
import { go } from "../state/route";
import { formatCost, formatDollars } from "../text/money";
import { ErrorNote } from "../ui/action";
import { Button } from "../ui/button";
import { Segments } from "../ui/fields";
import { Page } from "../ui/screen";
import { useShowMore } from "../ui/show-more";
import { Chart } from "./chart";
import { changeLimits, formatLimit } from "./limits";
import { describeUse, formatDay, useSpend } from "./report";

const days = 30;
const groupings: { id: SpendGrouping; name: string }[] = [
  { id: "thread", name: "Thread" },
  { id: "model", name: "Model" },
  { id: "day", name: "Day" },
];

export function SpendScreen() {
  const { value: report, error } = useSpend({ days, by: "day" });
  const [by, setBy] = useState<SpendGrouping>("thread");
  const today = report?.groups[days - 1];
  const { threadLimit, dayLimit } = settings.value ?? {};
  return (
    <Page title="Spend" back={() => go({ screen: "settings" })}>
      <ErrorNote text={error} />
      {report && today && (
        <section class="stack tight" aria-label="Totals">
          <div class="group">
            <dl class="totals">
              <Total label="Today" of={today} />
              <Total label={`Last ${days} days`} of={report.total} />
            </dl>
            <Chart days={report.groups} />
          </div>
          {report.total.unknown > 0 && (
            <p class="hint">
              A cost is unknown, and striped in the chart, if the model has no price or the request was cut off.
              {report.total.estimated > 0 && ` Limits count an estimate of ${formatDollars(report.total.estimated)}.`}
            </p>
          )}
        </section>
      )}
      <div class="group">
        <div class="setting">
          <div class="grow">
            <strong>Limits</strong>
            <p class="hint">Each thread: {formatLimit(threadLimit)}</p>
            <p class="hint">Each day: {formatLimit(dayLimit)}</p>
          </div>
          <Button onClick={() => changeLimits()}>
            Change<span class="unseen"> limits</span>
          </Button>
        </div>
      </div>
      <div class="stack tight">
        <Segments label={`Last ${days} days by`} value={by} options={groupings} onChange={setBy} />
        <Groups key={by} by={by} />
      </div>
    </Page>
  );
}

function Total({ label, of }: { label: string; of: SpendGroup }) {
  return (
    <div>
      <dt class="hint">{label}</dt>
      <dd>
        {of.cost > 0 ? formatDollars(of.cost) : formatCost(of)}
        {of.cost > 0 && of.unknown > 0 && <span class="hint"> + unknown</span>}
      </dd>
    </div>
  );
}

function Groups({ by }: { by: SpendGrouping }) {
  const { value: report, error } = useSpend({ days, by });
  const used = report?.groups.filter(({ requests }) => requests > 0) ?? [];
  const [shown, more] = useShowMore(by === "day" ? used.toReversed() : used);
  return (
    <>
      <ErrorNote text={error} />
      {report && used.length === 0 && <p class="empty">No requests yet.</p>}
      <ul class="group spend-groups">
        {shown.map((group) => (
          <li key={[group.day, group.thread, group.connection, group.model].join()} class="setting wrap">
            <strong class="grow one-line" dir="auto">
              {nameOf(group, by)}
            </strong>
            <span class="amount">{formatCost(group)}</span>
            <p class="hint full">{describeUse(group)}</p>
          </li>
        ))}
      </ul>
      {more}
    </>
  );
}

function nameOf(group: SpendGroup, by: SpendGrouping): string {
  if (by === "day") return formatDay(group.day);
  if (by === "model") {
    const connection = connections.value.find(({ id }) => id === group.connection);
    return `${group.model}${connection ? ` · ${connectionName(connection)}` : ""}`;
  }
  if (!group.thread) return "Connection tests";
  return titleOf(threads.value.find(({ id }) => id === group.thread) ?? { title: "A deleted thread" });
}
