import DOMPurify from "dompurify";
import { Download } from "lucide";
import { useMemo, useRef } from "preact/hooks";
import { Highlighted } from "../code/highlighted";
import { type MarkdownBlock, markdownBlocks } from "../text/markdown";
import { Button, CopyButton } from "../ui/button";
import { cellsOf, downloadWorkbook } from "../viewers/export-table";

// A second fence behind the renderer, which itself makes nothing else.
const allowed = {
  ALLOWED_TAGS: "a blockquote br code del em h3 hr li ol p pre strong table tbody td th thead tr ul".split(" "),
  ALLOWED_ATTR: "align class href rel start tabindex target title".split(" "),
  ALLOW_ARIA_ATTR: false,
  ALLOW_DATA_ATTR: false,
};

export function Markdown({ text }: { text: string }) {
  return useMemo(() => <div class="markdown">{markdownBlocks(text).map(blockView)}</div>, [text]);
}

/** Preformatted text that scrolls inside itself. */
export function Scrolling({ text, language }: { text: string; language?: string }) {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
  return <pre tabIndex={0}>{language ? <Highlighted code={text} language={language} /> : text}</pre>;
}

function blockView(block: MarkdownBlock) {
  return <Block block={block} />;
}

export function Block({ block }: { block: MarkdownBlock }) {
  return useMemo(() => {
    const part = `${block.cut ? " cut" : ""}${block.resumed ? " resumed" : ""}`;
    if (block.kind === "html") return <Html html={block.html} class={part} />;
    if (block.kind === "plain") return <p class="verbatim">{block.text}</p>;
    return (
      <div class={`code${part}`}>
        {!block.resumed && (
          <div class="code-head">
            <span class="one-line">{block.language}</span>
            {!block.cut && <CopyButton text={block.code} label="Copy code" />}
          </div>
        )}
        <Scrolling text={block.code} language={block.language} />
      </div>
    );
  }, [block]);
}

function Html({ html, class: part }: { html: string; class: string }) {
  const clean = useMemo(() => ({ __html: DOMPurify.sanitize(html, allowed) }), [html]);
  if (!part && html.includes("<table")) return <WithTables html={clean} />;
  return <div dir="auto" class={part || undefined} dangerouslySetInnerHTML={clean} />;
}

function WithTables({ html }: { html: { __html: string } }) {
  const block = useRef<HTMLDivElement>(null);
  const tables = [...html.__html.matchAll(/<table/g)];
  const download = (index: number) => {
    const table = block.current?.querySelectorAll("table")[index];
    if (table) void downloadWorkbook({ rows: cellsOf(table) });
  };
  return (
    <div>
      <div dir="auto" ref={block} dangerouslySetInnerHTML={html} />
      {tables.map((found, index) => (
        <Button key={found.index} look="quiet" class="table-download" icon={Download} onClick={() => download(index)}>
          Download {tables.length > 1 && `table ${index + 1} `}as .xlsx
        </Button>
      ))}
    </div>
  );
}
