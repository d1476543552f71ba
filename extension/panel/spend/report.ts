import type { Spend, SpendParams, SpendReport } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import { threads } from "../state/overview";
import { formatMonthDay } from "../text/dates";
import { count, formatCount } from "../text/format";
import { type Answer, useAnswer } from "../ui/answer";

/** A report that is read again whenever a thread has moved on. */
export function useSpend(params: SpendParams): Answer<SpendReport> {
  return useAnswer(() => engine.call("spend.get", params), [JSON.stringify(params), threads.value]);
}

export function describeUse({ requests, input, output, unknown }: Spend): string {
  const unpriced = unknown > 0 ? ` · ${unknown} of unknown cost` : "";
  return `${count(requests, "request")} · ${formatCount(input + output)} tokens${unpriced}`;
}

export function formatDay(day: string | undefined): string {
  return formatMonthDay(new Date(`${day}T12:00`));
}
