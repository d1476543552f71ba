import { useEffect, useState } from "preact/hooks";
import { onChange } from "../state/engine";

const gapMilliseconds = 200;

/** Calls back whenever a thread's files may have changed, until the returned function is called. */
export function watchFiles(thread: string, changed: () => void): () => void {
  return onChange((event) => event.thread === thread && ["files", "rewound", "deleted"].includes(event.type), changed);
}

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
