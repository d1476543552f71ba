/**
 * Each call of `toLocaleString` with options makes a formatter, whose memory the collector does not see, so these are kept.
 * A kept one would also keep its time zone, so it is given the local time as UTC.
 */
function formatter(options: Intl.DateTimeFormatOptions): (date: Date) => string {
  let kept: Intl.DateTimeFormat | undefined;
  return (date) => {
    const local = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
    kept ??= new Intl.DateTimeFormat([], { ...options, timeZone: "UTC" });
    return Number.isNaN(local.getTime()) ? "" : kept.format(local);
  };
}

export const formatClock = formatter({ timeStyle: "short" });
export const formatMonthDay = formatter({ month: "short", day: "numeric" });
const formatDate = formatter({ dateStyle: "medium" });

export function formatWhen(time: number, now = Date.now()): string {
  const date = new Date(time);
  const today = new Date(now);
  if (date.toDateString() === today.toDateString()) return formatClock(date);
  return date.getFullYear() === today.getFullYear() ? formatMonthDay(date) : formatDate(date);
}
