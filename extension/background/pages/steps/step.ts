// What every kind of step provides, and what it is given.
import type { Target } from "../../../page/hit";
import { failure, Halt, type Run } from "../call";
import type { Session } from "../debugger";
import type { PageScript } from "../script";

const WITNESS_MS = 2000;

export interface Step {
  do: string;
  ref: string;
}

export interface StepKind<Fields extends Step> {
  /** Checks that the step suits the element, without touching the page. */
  inspect(script: PageScript, id: number, step: Fields): Promise<Target>;
  /** The step in the words of a question. */
  propose(target: Target, step: Fields): { action: string; detail?: string };
  perform(stage: Stage, step: Fields): Promise<StepResult>;
}

export interface Stage {
  run: Run;
  script: PageScript;
  session: Session;
  /** The element's id in its document. */
  id: number;
  target: Target;
  /** Checks the switches, the element and the approval again. It comes just before the first input. */
  permitted(): Promise<unknown>;
  /** Waits for the page to come to rest. */
  settle(): Promise<void>;
}

export interface StepResult {
  /** What was done, as a sentence with no full stop. */
  done: string;
  /** Why that is not a success, as a clause. */
  fault?: string | undefined;
}

/** Sends input that the page's guard is armed for, and tells whether it was let through to the element. */
export async function deliver({ run, script }: Stage, send: () => Promise<void>): Promise<boolean> {
  const early = script.askIfThere("witnessed", { waitMs: WITNESS_MS }).catch(() => undefined);
  await run.step(async () => {
    run.inputSent = true;
    await send();
  });
  let witness = await early;
  if (witness !== "reached" && witness !== "blocked") witness = await script.askIfThere("witnessed", { waitMs: 0 });
  if (witness === "reached" || witness === "blocked") return witness === "reached";
  throw new Halt({ outcome: "unknown", text: "The page did not show whether the element got the input." });
}

/** Ends a step whose only input the guard swallowed. */
export function missed({ run, target }: Stage): Halt {
  run.inputSent = false;
  return failure(
    `${target.mention} changed or moved at the last moment, so the input was held back. Read the page again.`,
  );
}
