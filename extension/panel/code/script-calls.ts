import { useEffect, useRef, useState } from "preact/hooks";
import type { ScriptCall } from "../../../wasm/embed/api.gen";
import { engine } from "../state/engine";
import type { Step } from "../text/timeline";
import { type Answer, useAnswer } from "../ui/answer";

/** A script can make hundreds of calls a second. */
const pauseMilliseconds = 200;

/** The calls that a step's script has made, kept current while it runs. */
export function useScriptCalls(thread: string, message: number, { call, state }: Step): Answer<ScriptCall[]> {
  const [changes, setChanges] = useState(0);
  const known = useRef<ScriptCall[]>([]);
  useEffect(() => {
    if (state !== "running") return undefined;
    let due: ReturnType<typeof setTimeout> | undefined;
    const stop = engine.onEvent((event) => {
      if (event.thread !== thread || !event.state) return;
      due ??= setTimeout(() => {
        due = undefined;
        setChanges((count) => count + 1);
      }, pauseMilliseconds);
    });
    return () => {
      stop();
      clearTimeout(due);
    };
  }, [thread, state]);
  return useAnswer(async () => {
    // Only the last call can still change.
    const settled = known.current.slice(0, -1);
    const after = settled.at(-1)?.number ?? 0;
    const { calls } = await engine.call("code.calls", { thread, message, call: call.id, after });
    known.current = [...settled, ...calls];
    return known.current;
  }, [thread, message, call.id, state, changes]);
}
