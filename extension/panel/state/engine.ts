import { signal } from "@preact/signals";
import type { ErrorKind } from "../../../wasm/embed/api.gen";
import { BobbinError } from "../../../wasm/embed/client";
import { connect } from "../host";

/** Why the engine does not answer, until it does. */
export const engineTrouble = signal<string>();

export const engine = connect((error) => {
  engineTrouble.value = messageOf(error);
});

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function kindOf(error: unknown): ErrorKind | undefined {
  return error instanceof BobbinError ? error.kind : undefined;
}
