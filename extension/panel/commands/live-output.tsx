import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { followOutput } from "./output";
import { asShown } from "./plain";

const keptChars = 20_000;

/** The end of a command's output. It scrolls along, unless the reader has scrolled away. */
export function LiveOutput({ thread, source, empty }: { thread: string; source: string; empty?: string }) {
  const [text, setText] = useState("");
  const box = useRef<HTMLPreElement>(null);
  const following = useRef(true);
  useEffect(() => {
    const decoder = new TextDecoder();
    setText("");
    return followOutput(thread, source, {
      write(data, skipped) {
        const more = decoder.decode(data, { stream: true });
        setText((before) => ((skipped ? "" : before) + more).slice(-keptChars));
      },
    });
  }, [thread, source]);
  useLayoutEffect(() => {
    if (following.current) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [text]);
  if (!text) return empty ? <p class="hint">{empty}</p> : null;
  return (
    <pre
      class="live-output"
      ref={box}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
      tabIndex={0}
      onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
        following.current = scrollHeight - scrollTop - clientHeight < 8;
      }}
    >
      {asShown(text)}
    </pre>
  );
}
