import DOMPurify from "dompurify";
import { useMemo } from "preact/hooks";
import { GrowingMarkdown, type MarkdownBlock, markdownBlocks } from "../text/markdown";
import { CopyButton } from "../ui/button";

// A second fence behind the renderer, which itself makes nothing else.
const allowed = {
  ALLOWED_TAGS: "a blockquote br code del em h3 hr li ol p pre strong table tbody td th thead tr ul".split(" "),
  ALLOWED_ATTR: "align class href rel start tabindex target title".split(" "),
  ALLOW_ARIA_ATTR: false,
  ALLOW_DATA_ATTR: false,
};

export function Markdown({ text }: { text: string }) {
  return useMemo(() => <Blocks blocks={markdownBlocks(text)} />, [text]);
}

export function StreamingMarkdown({ text }: { text: string }) {
  const growing = useMemo(() => new GrowingMarkdown(), []);
  return <Blocks blocks={growing.blocks(text)} />;
}

/** Preformatted text that scrolls inside itself. */
export function Scrolling({ text }: { text: string }) {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
  return <pre tabIndex={0}>{text}</pre>;
}

function Blocks({ blocks }: { blocks: MarkdownBlock[] }) {
  return <div class="markdown">{blocks.map(blockView)}</div>;
}

function blockView(block: MarkdownBlock) {
  if (block.kind === "html") return <Html html={block.html} />;
  if (block.kind === "plain") return <p class="verbatim">{block.text}</p>;
  return (
    <div class="code">
      <div class="code-head">
        <span class="one-line">{block.language}</span>
        <CopyButton text={block.code} label="Copy code" />
      </div>
      <Scrolling text={block.code} />
    </div>
  );
}

function Html({ html }: { html: string }) {
  const clean = useMemo(() => ({ __html: DOMPurify.sanitize(html, allowed) }), [html]);
  return <div dir="auto" dangerouslySetInnerHTML={clean} />;
}
