// Watches input arrive. The page can change between a check and the event, so the
// check is made again as the first event comes, and input that would miss is swallowed.
import { nameOf } from "./names";
import { resetPulse } from "./pulse";
import { clip, quote } from "./text";

/** Frees the page of the guard if the service worker never comes back. */
const ARMED_MS = 30_000;

export interface Guard {
  types: string[];
  /** Tells our input from the user's own. */
  isOurs?: (event: Event) => boolean;
  isOnTarget: () => boolean;
  onPassed?: (event: Event) => void;
}

export type Witness = "nothing" | "reached" | "blocked";

let armed = new AbortController();
let witness: Witness = "nothing";
let complaint = "";
let onWitness = () => {};

export function arm({ types, isOurs, isOnTarget, onPassed }: Guard): void {
  disarm();
  resetPulse();
  witness = "nothing";
  complaint = "";
  const listener = (event: Event) => {
    if (!event.isTrusted || isOurs?.(event) === false) return;
    if (witness === "nothing") witness = holds(isOnTarget) ? "reached" : "blocked";
    onWitness();
    if (witness === "reached") return onPassed?.(event);
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const signal = AbortSignal.any([armed.signal, AbortSignal.timeout(ARMED_MS)]);
  for (const type of types) addEventListener(type, listener, { capture: true, signal });
}

function holds(check: () => boolean): boolean {
  try {
    return check();
  } catch {
    return false;
  }
}

export function disarm(): void {
  armed.abort();
  armed = new AbortController();
}

/** Answers as the first event comes, since the event may well lead away from this document. */
export async function witnessed({ waitMs }: { waitMs: number }): Promise<Witness> {
  if (witness === "nothing") {
    await new Promise<void>((seen) => {
      onWitness = seen;
      setTimeout(seen, waitMs);
    });
  }
  return witness;
}

/** Notes whether the browser's own checks keep the form from being sent. */
export function watchForm(form: HTMLFormElement | null): void {
  const options = { capture: true, signal: armed.signal };
  const note = ({ target }: Event) => {
    const field = target as HTMLInputElement;
    const name = clip(nameOf(field, "textbox", ""), 60);
    complaint ||= `the form was not sent: the field ${quote(name)} says ${quote(clip(field.validationMessage, 150))}`;
  };
  if (form && !form.noValidate) form.addEventListener("invalid", note, options);
}

export function formComplaint(): string {
  return complaint;
}
