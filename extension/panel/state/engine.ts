import { signal } from "@preact/signals";
import type { ApiEvent, ErrorKind } from "../../../wasm/embed/api.gen";
import { BobbinError } from "../../../wasm/embed/client";
import { messageOf } from "../../../wasm/embed/rpc";
import { connect } from "../host";

export { messageOf };

/** Why the engine does not answer, until it does. */
export const engineTrouble = signal<string>();

export const engine = connect((error) => {
  engineTrouble.value = messageOf(error);
});

/** Calls back after each event that matters, and after any that were missed, until the returned function is called. */
export function onChange(matters: (event: ApiEvent) => boolean, changed: () => void): () => void {
  const stops = [engine.onReset(changed), engine.onEvent((event) => matters(event) && changed())];
  return () => {
    for (const stop of stops) stop();
  };
}

export function kindOf(error: unknown): ErrorKind | undefined {
  return error instanceof BobbinError ? error.kind : undefined;
}
