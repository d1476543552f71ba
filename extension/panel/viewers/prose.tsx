import { decodeText } from "../../preview/decode";
import { readBlob } from "../../preview/workspace";
import { engine } from "../state/engine";
import { formatBytes } from "../text/format";
import { Markdown } from "../thread/markdown";
import type { Answer } from "../ui/answer";
import { Pending } from "./pending";
import { type FileProps, useFile } from "./use-file";

const mostBytes = 2_000_000;

export function MarkdownView(props: FileProps) {
  const text = useFile(props, async (file) => {
    if (file.size > mostBytes)
      throw new Error(`Markdown is shown up to ${formatBytes(mostBytes)}. Download this file.`);
    return decodeText(await readBlob(engine, props.thread, file));
  });
  return <Prose text={text} />;
}

export function WordView({ thread, path }: FileProps) {
  const text = useFile({ thread, path }, async () => {
    const { markdown, more } = await engine.call("documents.read", { thread, path });
    return more ? `${markdown}\n\n*The document goes on. Download it to read the rest.*` : markdown;
  });
  return <Prose text={text} note="Only the text is shown, without the layout and the pictures." />;
}

function Prose({ text: { value, error }, note }: { text: Answer<string>; note?: string }) {
  if (value === undefined) return <Pending error={error} />;
  if (!value.trim()) return <p class="empty">This file has no text.</p>;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
    <div class="scroller" tabIndex={0}>
      <div class="column viewer-page stack">
        <h2 class="unseen">Content</h2>
        {note && <p class="hint">{note}</p>}
        <Markdown text={value} />
      </div>
    </div>
  );
}
