import { signal } from "@preact/signals";
import type { ComponentChildren, ComponentType } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { messageOf } from "../state/engine";
import { ErrorNote } from "./action";

/** A component whose code is loaded when it is first drawn. `waiting` holds its place until then. */
export function lazy<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
  waiting?: (props: Props) => ComponentChildren,
): (props: Props) => ComponentChildren {
  const loaded = signal<ComponentType<Props>>();
  const error = signal<string>();
  return function Lazy(props) {
    useLayoutEffect(() => {
      if (loaded.peek()) return;
      load().then(
        (component) => {
          loaded.value = component;
        },
        (thrown) => {
          error.value = `This part of the panel did not load. Close the panel and open it again. ${messageOf(thrown)}`;
        },
      );
    }, []);
    const Loaded = loaded.value;
    if (Loaded) return <Loaded {...props} />;
    return error.value ? <ErrorNote text={error.value} /> : waiting?.(props);
  };
}
