import type { RunStatus, Schedule, ScriptRun } from "../../../wasm/embed/api.gen";
import { formatClock, formatMonthDay } from "../text/dates";
import { count } from "../text/format";

export const week = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
export const units = { minute: 1, hour: 60, day: 1440 };

export type Unit = keyof typeof units;

export const dayName = (day: string) => day.charAt(0).toUpperCase() + day.slice(1);

/** An interval in the largest unit that divides it. */
export function inUnits(minutes: number): [number, Unit] {
  const unit = (["day", "hour"] as const).find((name) => minutes % units[name] === 0) ?? "minute";
  return [minutes / units[unit], unit];
}

export function describeSchedule({ every, at, days = week }: Schedule): string {
  if (every) return `Every ${count(...inUnits(every)).replace(/^1 /, "")}`;
  const named = { [week.join()]: "Every day", [week.slice(0, 5).join()]: "Weekdays" }[days.join()];
  const time = formatClock(new Date(`2001-01-01T${at}`));
  return `${named ?? days.map(dayName).join(", ")} at ${time}`;
}

export function formatMoment(time: number): string {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  return `${today ? "today" : formatMonthDay(date)} at ${formatClock(date)}`;
}

const statusWords: Record<RunStatus, string> = {
  running: "Running",
  waiting: "Needs your answer",
  done: "Done",
  failed: "Failed",
  stopped: "Stopped",
  unknown: "Cut off",
  missed: "Missed",
};

export function describeRun({ status, time, missed = 0 }: ScriptRun): string {
  if (missed > 1) return `Missed ${count(missed, "run")}, from ${formatMoment(time)}`;
  return `${statusWords[status]} · ${formatMoment(time)}`;
}

export function needsAttention(run: ScriptRun | undefined): boolean {
  return run !== undefined && ["waiting", "failed", "unknown", "missed"].includes(run.status);
}
