import { type Signal, signal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import type { Painter, Span } from "./languages";

/** Longer code would hold up the panel while it is parsed. */
const longestPainted = 60_000;
const painters = new Map<string, Signal<Painter | undefined>>();

function painterOf(language: string): Painter | undefined {
  let painter = painters.get(language);
  if (!painter) {
    const loading = signal<Painter>();
    import("./languages")
      .then(async ({ loadPainter }) => {
        loading.value = await loadPainter(language);
      })
      .catch(console.warn);
    painter = loading;
    painters.set(language, painter);
  }
  return painter.value;
}

/** The lines of some code in colour, once its language has loaded. `language` is a name or a file's path. */
export function usePainted(code: string, language: string): Span[][] | undefined {
  const painter = language && code.length <= longestPainted ? painterOf(language) : undefined;
  return useMemo(() => painter?.(code), [painter, code]);
}

export function Highlighted({ code, language }: { code: string; language: string }) {
  const lines = usePainted(code, language);
  return <>{lines ? lines.flatMap((spans, at) => [at > 0 && "\n", ...spans.map(spanView)]) : code}</>;
}

export function spanView({ text, kind }: Span) {
  return kind ? <span class={`code-${kind}`}>{text}</span> : text;
}
