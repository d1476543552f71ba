import type { RefObject } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { GrowingMarkdown } from "../text/growing-markdown";
import type { MarkdownBlock } from "../text/markdown";
import { Block } from "./markdown";
import { usePace } from "./pace";

/** How many blocks a run holds, from the outermost to the innermost. */
const runLengths = [256, 16, 1];
/** Each frame of a very long reply lays out more empty runs, so it is drawn less often: every 40 ms at 200 kB. */
const charactersForAMillisecond = 5000;
const longestPause = 100;

/** The blocks are drawn in runs within runs, and a full one that is out of view is emptied.
 * Left in the page, even hidden, they would make every frame cost more than the one before. */
export function StreamingMarkdown({ text, tail }: { text: string; tail: string | undefined }) {
  const growing = useMemo(() => new GrowingMarkdown(), []);
  growing.take(text, tail);
  const drawing = usePace(Math.min(Math.floor(text.length / charactersForAMillisecond), longestPause));
  return useMemo(() => {
    const blocks = growing.blocks(text);
    return <div class="markdown">{contentOf(blocks, 0, blocks.length, 0)}</div>;
  }, [drawing]);
}

function contentOf(blocks: MarkdownBlock[], start: number, end: number, level: number) {
  const length = runLengths[level] ?? 1;
  return Array.from({ length: Math.ceil((end - start) / length) }, (_, index) => {
    const from = start + index * length;
    if (level === runLengths.length) return <Block key={from} block={blocks[from] as MarkdownBlock} />;
    return <Run key={from} blocks={blocks} start={from} end={Math.min(from + length, end)} level={level + 1} />;
  });
}

function Run({ blocks, start, end, level }: { blocks: MarkdownBlock[]; start: number; end: number; level: number }) {
  const element = useRef<HTMLDivElement>(null);
  // An open block is a new object each time, so a run whose last block is the same has not changed.
  const last = blocks[end - 1];
  const single = end - start === 1;
  const done = end - start === runLengths[level - 1] && (Boolean(last?.cut) || (!single && end + 2 < blocks.length));
  const height = useHeightWhileAway(element, done);
  const content = useMemo(
    () => (height ? null : contentOf(blocks, start, end, level)),
    [last, height, single || done || blocks.length],
  );
  return (
    <div class={last?.cut ? "run cut" : "run"} style={{ height: height && `${height}px` }} ref={element}>
      {content}
    </div>
  );
}

/** An element's last height, while it is far out of view and holds none of the reader's selection. */
function useHeightWhileAway(element: RefObject<HTMLElement | null>, watched: boolean): number | undefined {
  const [height, setHeight] = useState<number>();
  useEffect(() => {
    const target = element.current;
    if (!watched || !target) return undefined;
    const observer = new IntersectionObserver(
      (entries) => {
        const entry = entries.at(-1);
        const needed = entry?.isIntersecting || getSelection()?.containsNode(target, true);
        setHeight((!needed && entry?.boundingClientRect.height) || undefined);
      },
      { root: target.closest(".scroller"), rootMargin: "100% 0px" },
    );
    observer.observe(target);
    return () => observer.disconnect();
  }, [element, watched]);
  return height;
}
