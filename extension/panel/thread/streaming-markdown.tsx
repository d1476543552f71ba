import { useEffect, useMemo, useRef } from "preact/hooks";
import { GrowingMarkdown } from "../text/growing-markdown";
import type { MarkdownBlock } from "../text/markdown";
import { Block } from "./markdown";

/** How many blocks a run holds, from the outermost to the innermost. */
const runLengths = [512, 64, 1];

/** The blocks are drawn in runs within runs, which neither Preact nor the browser looks into once they are full. */
export function StreamingMarkdown({ text, tail }: { text: string; tail: string | undefined }) {
  const growing = useMemo(() => new GrowingMarkdown(), []);
  const blocks = growing.blocks(text, tail);
  return <div class="markdown">{contentOf(blocks, 0, blocks.length, 0)}</div>;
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
  // Each run that the browser may skip costs it a little in every frame, so a single small block is never one.
  const passed =
    end - start === runLengths[level - 1] && (Boolean(last?.cut) || (end - start > 1 && end + 2 < blocks.length));
  // The browser may skip a run only once its height is known, or the reader's place would shift.
  useEffect(() => {
    const run = element.current;
    if (!passed || !run) return undefined;
    const observer = new ResizeObserver(([entry]) => {
      if (!entry?.contentRect.height) return;
      run.style.containIntrinsicHeight = `auto ${entry.contentRect.height}px`;
      run.style.contentVisibility ||= "auto";
      // In every frame, the browser would still ask of each inner run whether it is in view.
      for (const inner of run.querySelectorAll<HTMLElement>(".run")) inner.style.contentVisibility = "visible";
      observer.disconnect();
    });
    observer.observe(run);
    return () => observer.disconnect();
  }, [passed]);
  const content = useMemo(
    () => contentOf(blocks, start, end, level),
    [last, passed, end - start === 1 || passed || blocks.length],
  );
  return (
    <div class={last?.cut ? "run cut" : "run"} ref={element}>
      {content}
    </div>
  );
}
