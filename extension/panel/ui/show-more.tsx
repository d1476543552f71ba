import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Button } from "./button";

const pageLength = 100;

/** The start of a list that may be long, and the button that shows more of it. */
export function useShowMore<T>(items: T[]): [T[], ComponentChildren] {
  const [length, setLength] = useState(pageLength);
  const button = items.length > length && (
    <Button look="quiet" class="more" onClick={() => setLength(length + pageLength)}>
      Show more
    </Button>
  );
  return [items.slice(0, length), button];
}
