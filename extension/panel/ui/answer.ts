import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../state/engine";

export interface Answer<T> {
  /** The last answer, which stays while the next is on its way. */
  value?: T | undefined;
  error?: string;
  busy?: boolean;
}

/** Asks again whenever the inputs change. A late answer to an earlier question is dropped. */
export function useAnswer<T>(ask: () => Promise<T>, inputs: unknown[]): Answer<T> {
  const [answer, setAnswer] = useState<Answer<T>>({ busy: true });
  useEffect(() => {
    let current = true;
    setAnswer(({ value }) => ({ value, busy: true }));
    ask().then(
      (value) => current && setAnswer({ value }),
      (error) => current && setAnswer({ error: messageOf(error) }),
    );
    return () => {
      current = false;
    };
  }, inputs);
  return answer;
}
