import { useEffect, useState } from "preact/hooks";
import { watchFiles } from "../viewers/use-file";

const gapMilliseconds = 200;

/** Calls back at once when a thread's files change, and then at most a few times a second. */
export function followFiles(thread: string, changed: () => void): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let missed = false;
  const hear = () => {
    missed = timer !== undefined;
    if (missed) return;
    changed();
    timer = setTimeout(() => {
      timer = undefined;
      if (missed) hear();
    }, gapMilliseconds);
  };
  const stop = watchFiles(thread, hear);
  return () => {
    stop();
    clearTimeout(timer);
  };
}

/** A number that rises when a thread's files change. */
export function useFilesVersion(thread: string): number {
  const [version, setVersion] = useState(0);
  useEffect(() => followFiles(thread, () => setVersion((old) => old + 1)), [thread]);
  return version;
}
