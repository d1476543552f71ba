// Dates, times and ranges. Which keys spell a date depends on the browser's language, so the value is put in
// by script, and then an arrow key and its opposite make the browser announce it as the user's own.
import { announceChange } from "./announce";

let watching = new AbortController();
let finish = () => {};

/** Gives the two keys to press. The page hears of no value but the wanted one. */
export function armStepping(input: HTMLInputElement, text: string): string[] {
  stopStepping();
  const before = input.value;
  input.value = text;
  const wanted = input.value;
  let heard = false;
  const listener = (event: Event) => {
    if (!event.isTrusted || !event.composedPath().includes(input)) return;
    heard = input.value === wanted;
    if (!heard) event.stopImmediatePropagation();
  };
  // A change does not leave a shadow root, and a closed one hides its path from the window.
  for (const root of new Set<EventTarget>([window, input.getRootNode()]))
    for (const type of ["input", "change"])
      root.addEventListener(type, listener, { capture: true, signal: watching.signal });
  watching.signal.addEventListener("abort", () => {
    if (!heard) input.value = before;
  });
  finish = () => {
    stopStepping();
    if (heard) return;
    // The page took the keys for itself, or the value has no neighbour.
    input.value = wanted;
    announceChange(input);
  };
  return isAtTop(input) ? ["ArrowDown", "ArrowUp"] : ["ArrowUp", "ArrowDown"];
}

/** The parts of a date go round, but a range ends. */
function isAtTop(input: HTMLInputElement): boolean {
  if (input.type !== "range") return false;
  const trial = input.cloneNode() as HTMLInputElement;
  trial.valueAsNumber = Number.MAX_SAFE_INTEGER;
  return trial.value === input.value;
}

export function finishStepping(): void {
  finish();
}

/** Puts the old value back, unless the page has heard of the new one. */
export function stopStepping(): void {
  watching.abort();
  [watching, finish] = [new AbortController(), () => {}];
}
