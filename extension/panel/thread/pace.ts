import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** Counts renders, but at most one in each pause. One that comes too soon is repeated if no other follows. */
export function usePace(pause: number): number {
  const last = useRef({ count: 0, time: Number.NEGATIVE_INFINITY });
  const [, renderAgain] = useState({});
  const time = performance.now();
  const tooSoon = time < last.current.time + pause;
  if (!tooSoon) last.current = { count: last.current.count + 1, time };
  useLayoutEffect(() => {
    const timer = tooSoon ? setTimeout(() => renderAgain({}), pause) : undefined;
    return () => clearTimeout(timer);
  });
  return last.current.count;
}
