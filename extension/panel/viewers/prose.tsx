import type { ComponentChildren } from "preact";
import { decodeText } from "../../preview/decode";
import { engine } from "../state/engine";
import { Markdown } from "../thread/markdown";
import { Figure } from "./media";
import { Pending } from "./pending";
import { type Section, sectionsOf } from "./sections";
import { type FileProps, useBlob, useFile } from "./use-file";

const mostBytes = 2_000_000;

export function MarkdownView({ thread, path }: FileProps) {
  const read = async (content: Blob) => {
    const text = await decodeText(content);
    return { sections: await Promise.try(sectionsOf, text, path).catch((): Section[] => [{ text }]), text };
  };
  const { value, error } = useBlob({ thread, path }, read, mostBytes);
  if (!value) return <Pending error={error} />;
  return (
    <Prose text={value.text}>
      {value.text.includes("\ufffd") && <p class="aside warning">Some letters show as �. Save the file as UTF-8.</p>}
      {value.sections.map((section) =>
        "image" in section ? (
          <Figure thread={thread} path={section.image} alt={section.alt} />
        ) : (
          <Markdown text={section.text} />
        ),
      )}
    </Prose>
  );
}

export function WordView({ thread, path }: FileProps) {
  const { value, error } = useFile({ thread, path }, () => engine.call("documents.read", { thread, path }));
  if (!value) return <Pending error={error} />;
  return (
    <Prose text={value.markdown}>
      <p class="hint">Only the text is shown, without the layout and the pictures.</p>
      <Markdown text={value.markdown} />
      {value.more && <p class="aside warning">The document goes on. Download it to read the rest.</p>}
    </Prose>
  );
}

function Prose({ text, children }: { text: string; children: ComponentChildren }) {
  if (!text.trim()) return <p class="empty">This file has no text.</p>;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
    <div class="scroller" tabIndex={0}>
      <div class="column viewer-page stack">
        <h2 class="unseen">Content</h2>
        {children}
      </div>
    </div>
  );
}
