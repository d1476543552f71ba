import type { Activity, Delta } from "../../../wasm/embed/api.gen";

/** The reply that is arriving. */
export interface Stream {
  attempt: string;
  text: string;
  /** The last delta's text. Reading a string that was joined from pieces would copy all of it. */
  tail?: string | undefined;
  reasoning: string;
  /** The index of the next delta. */
  next: number;
  /** Tokens a second, once the engine can tell. */
  rate?: number | undefined;
}

/** What a panel that joins in mid-reply starts from. */
export function streamOf(activity: Activity | undefined): Stream | undefined {
  if (activity?.kind !== "model" || !activity.attempt) return undefined;
  const { attempt, text = "", reasoning = "", deltas = 0 } = activity;
  return { attempt, text, reasoning, next: deltas };
}

/** Adds a delta. One that is already included changes nothing; after a missed one, it is a gap. */
export function withDelta(stream: Stream | undefined, delta: Delta): Stream | "gap" {
  const { attempt } = delta;
  const base: Stream = stream?.attempt === attempt ? stream : { attempt, text: "", reasoning: "", next: 0 };
  if (delta.index < base.next) return base;
  if (delta.index > base.next) return "gap";
  return {
    attempt,
    text: base.text + (delta.text ?? ""),
    tail: delta.text,
    reasoning: base.reasoning + (delta.reasoning ?? ""),
    next: base.next + 1,
    rate: delta.rate ?? base.rate,
  };
}
