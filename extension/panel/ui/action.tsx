import { useSignal } from "@preact/signals";
import { CircleAlert } from "lucide";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { ErrorKind } from "../../../wasm/embed/api.gen";
import { kindOf, messageOf } from "../state/engine";
import { Icon } from "./icon";

export interface Action {
  /** The name of what is running, if anything is. */
  busy: string | undefined;
  error: string | undefined;
  errorKind: ErrorKind | undefined;
  run(work: () => Promise<unknown>, name?: string): Promise<void>;
  clear(): void;
}

/** Runs one thing at a time for a component, and keeps its error to be shown in place. */
export function useAction(): Action {
  const busy = useSignal<string>();
  const error = useSignal<unknown>();
  return {
    busy: busy.value,
    error: error.value === undefined ? undefined : messageOf(error.value),
    errorKind: kindOf(error.value),
    async run(work, name = "work") {
      if (busy.value) return;
      busy.value = name;
      error.value = undefined;
      try {
        await work();
      } catch (thrown) {
        error.value = thrown;
      } finally {
        busy.value = undefined;
      }
    },
    clear() {
      error.value = undefined;
    },
  };
}

export function ErrorNote({ text }: { text: string | undefined }) {
  const note = useRef<HTMLParagraphElement>(null);
  useLayoutEffect(() => {
    note.current?.scrollIntoView({ block: "nearest" });
  }, [text]);
  if (!text) return null;
  return (
    <p class="error-note" role="alert" ref={note}>
      <Icon of={CircleAlert} />
      <span>{text}</span>
    </p>
  );
}
