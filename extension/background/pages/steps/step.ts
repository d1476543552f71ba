// What every kind of step provides, and what it is given.
import type { Found } from "../../../page/protocol";
import type { Target } from "../../../page/target";
import { failure, Halt } from "../call";
import type { Spot } from "../frames";
import type { Scene, StepResult } from "../scene";
import { Declined, DocumentGone, type PageScript } from "../script";

const WITNESS_MS = 2000;

export interface Step {
  do: string;
  ref?: string;
  x?: number;
  y?: number;
}

export interface StepKind<Fields extends Step, Seen extends Target = Target> {
  /** Finds the element for a step that names none. */
  find?(script: PageScript): Promise<Found>;
  /** Checks that the step suits the element, without touching the page. */
  inspect(spot: Spot, step: Fields): Promise<Seen>;
  /** The step in the words of a question, with any text of the model's that it carries. Without this, it is never asked about. */
  propose?(target: Seen, step: Fields): { action: string; written?: string; detail?: string };
  perform(stage: Stage<Seen>, step: Fields): Promise<StepResult>;
}

export interface Stage<Seen extends Target = Target> extends Spot {
  scene: Scene;
  target: Seen;
  /** The keys that are held during a click. */
  modifiers?: number | undefined;
  /** Checks the switches, the element and the approval again. It comes just before the first input. */
  permitted(): Promise<unknown>;
}

/** Sends input that the page's guard is armed for, and tells whether it was let through to the element. */
export async function deliver({ scene, script }: Stage, done: string, send: () => Promise<unknown>): Promise<boolean> {
  const early = script.askIfThere("witnessed", { waitMs: WITNESS_MS }).catch(() => undefined);
  const before = scene.done;
  scene.done = done;
  await scene.run.input(send);
  let witness = await early;
  if (witness !== "reached" && witness !== "blocked") witness = await script.askIfThere("witnessed", { waitMs: 0 });
  if (witness === "blocked") scene.done = before;
  if (witness === "reached" || witness === "blocked") return witness === "reached";
  throw new Halt({ outcome: "unknown", text: "The page did not show whether the element got the input." });
}

/** Ends a step whose last input the guard swallowed. */
export function missed({ scene, target }: Stage): Halt {
  scene.run.progress.inputSent = false;
  const before = scene.done ? `${scene.done}, but ` : "";
  return failure(
    `${before}${target.mention} changed or moved at the last moment, so the input was held back. Read the page again.`,
  );
}

/** Asks the page script for something that is input itself, unless the script declines. */
export async function byScript<T>({ scene }: Stage, done: string, ask: () => Promise<T>): Promise<T> {
  const before = [scene.done, scene.run.progress.inputSent] as const;
  scene.done = done;
  try {
    return await scene.run.input(ask);
  } catch (error) {
    if (error instanceof Declined && !(error instanceof DocumentGone))
      [scene.done, scene.run.progress.inputSent] = before;
    throw error;
  }
}
