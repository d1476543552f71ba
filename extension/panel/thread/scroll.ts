import { type Signal, useSignal } from "@preact/signals";
import type { RefObject } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";

const slackPixels = 24;

export interface Place {
  message: number;
  offset: number;
}

export interface Scroll {
  area: RefObject<HTMLDivElement | null>;
  /** Whether new content moves the view. Only the reader's own scrolling up ends that. */
  following: Signal<boolean>;
  toEnd(): void;
  /** Puts an element at the top, or so many pixels below it. */
  show(element: Element, offset?: number): void;
  /** The message at the top, unless the reader is at the end. */
  place(): Place | undefined;
  /** Call it before content is added above. */
  holdPlace(): void;
}

/** Follows the end of a growing area for as long as the reader stays there. */
export function useScroll(): Scroll {
  const area = useRef<HTMLDivElement>(null);
  const following = useSignal(true);

  useLayoutEffect(() => {
    const element = area.current;
    const content = element?.firstElementChild;
    if (!element || !content) return;
    const atEnd = () => element.scrollHeight - element.scrollTop - element.clientHeight < slackPixels;
    let lastTop = 0;
    const observer = new ResizeObserver(() => {
      if (following.value) element.scrollTop = element.scrollHeight;
      else following.value = atEnd();
      lastTop = element.scrollTop;
    });
    observer.observe(element);
    observer.observe(content);
    element.addEventListener("scroll", () => {
      if (atEnd()) following.value = true;
      else if (element.scrollTop < lastTop) following.value = false;
      lastTop = element.scrollTop;
    });
    // What the reader unfolds should open downwards, and not slide away.
    element.addEventListener("click", ({ target }) => {
      if (target instanceof Element && target.closest("summary")) following.value = false;
    });
    return () => observer.disconnect();
  }, [following]);

  const offsetOf = (element: Element) =>
    element.getBoundingClientRect().top - (area.current?.getBoundingClientRect().top ?? 0);
  return useMemo(
    () => ({
      area,
      following,
      toEnd() {
        following.value = true;
        area.current?.scrollTo({ top: area.current.scrollHeight });
      },
      show(element, offset) {
        following.value = false;
        if (offset === undefined) element.scrollIntoView({ block: "start" });
        else area.current?.scrollBy(0, offsetOf(element) - offset);
      },
      place() {
        const entries = following.peek()
          ? []
          : [...(area.current?.querySelectorAll<HTMLElement>("[data-message]") ?? [])];
        const top = entries.findLast((entry) => offsetOf(entry) <= 0) ?? entries[0];
        return top && { message: Number(top.dataset.message), offset: offsetOf(top) };
      },
      holdPlace() {
        following.value = false;
        // The browser keeps the view still when content grows above it, except at the very top.
        if (area.current?.scrollTop === 0) area.current.scrollTop = 1;
      },
    }),
    [following],
  );
}
