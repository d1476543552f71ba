import { useEffect, useState } from "preact/hooks";
import type { EventType } from "../../../wasm/embed/api.gen";
import { engine, onChange } from "../state/engine";
import { type Answer, useAnswer } from "../ui/answer";

/** Asks again after each of some events, and after any that were missed. */
export function useLive<T>(ask: () => Promise<T>, ...types: EventType[]): Answer<T> {
  const [version, setVersion] = useState(0);
  const again = () => setVersion((last) => last + 1);
  useEffect(() => onChange(({ type }) => types.includes(type), again), []);
  return useAnswer(ask, [version]);
}

export function useScripts() {
  return useLive(async () => (await engine.call("scripts.list", {})).scripts, "scripts");
}
