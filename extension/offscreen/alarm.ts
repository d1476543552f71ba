import type { ApiEvent, ScriptList } from "../../wasm/embed/api.gen";

/** Tells the service worker when the next scheduled run is due, so that it starts the engine then if none is running. */
export function watchSchedules(call: (method: string, params: unknown) => Promise<unknown>): (event: ApiEvent) => void {
  let told = Promise.resolve();
  const tell = async () => {
    const { scripts } = (await call("scripts.list", {})) as ScriptList;
    const [at] = scripts.flatMap(({ next }) => next ?? []).sort((a, b) => a - b);
    await chrome.runtime.sendMessage({ type: "engine.wake", at });
  };
  return ({ type }) => {
    if (type === "ready" || type === "scripts") told = told.then(tell).catch(console.warn);
  };
}
