import type { SpendGroup } from "../../../wasm/embed/api.gen";
import { formatCount } from "../text/format";
import { formatCost, formatDollars } from "../text/money";
import { formatDay } from "./report";

/** A bar for each day. It shows tokens if nothing is known to have cost money. */
export function Chart({ days }: { days: SpendGroup[] }) {
  const priced = days.some(({ cost }) => cost > 0);
  const size = (day: SpendGroup) => (priced ? day.cost : day.input + day.output);
  const most = Math.max(...days.map(size));
  const peak = priced ? formatDollars(most) : `${formatCount(most)} tokens`;
  return (
    <figure class="chart">
      <div class="bars" role="img" aria-label={`${priced ? "Cost" : "Tokens"} by day, up to ${peak}`}>
        {days.map((day) => (
          <div key={day.day} title={`${formatDay(day.day)}: ${formatCost(day)}`}>
            {day.unknown > 0 && <span class="unknown" />}
            <span class={size(day) > 0 ? "known" : "none"} style={{ height: `${(85 * size(day)) / (most || 1)}%` }} />
          </div>
        ))}
      </div>
      <figcaption class="hint">
        <span>{formatDay(days[0]?.day)}</span>
        <span>{most > 0 && `Peak ${peak}`}</span>
        <span>Today</span>
      </figcaption>
    </figure>
  );
}
