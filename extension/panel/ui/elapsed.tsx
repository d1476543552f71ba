import { useEffect, useState } from "preact/hooks";

const quietSeconds = 3;

/** How long it has been on screen, once that is long enough to wonder about. */
export function Elapsed() {
  const [seconds, setSeconds] = useState(0);
  useEffect(() => {
    const start = performance.now();
    const timer = setInterval(() => setSeconds(Math.round((performance.now() - start) / 1000)), 1000);
    return () => clearInterval(timer);
  }, []);
  if (seconds < quietSeconds) return null;
  return (
    <span class="amount elapsed" aria-hidden="true">
      {seconds >= 60 && `${Math.floor(seconds / 60)} min `}
      {seconds % 60} s
    </span>
  );
}
