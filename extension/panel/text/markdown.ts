// Model output is untrusted. The HTML made here holds no markup of the model's own,
// and nothing that loads by itself.

import { Marked, type Token, type Tokens } from "marked";
import remend from "remend";

export type MarkdownBlock =
  { kind: "html"; html: string } | { kind: "code"; code: string; language: string } | { kind: "plain"; text: string };

const linkProtocols = new Set(["http:", "https:", "mailto:"]);

const marked = new Marked({
  breaks: true,
  // With no tokenizer for it, raw HTML is text like any other.
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: {
    link({ href, tokens }) {
      return anchor(href, this.parser.parseInline(tokens));
    },
    image: ({ href, text }) => anchor(href, escapeHtml(text ? `Image: ${text}` : "Image")),
    checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
    // Each message is under a heading of the second level.
    heading({ depth, tokens }) {
      return `<h3 class="depth-${depth}">${this.parser.parseInline(tokens)}</h3>`;
    },
  },
});

export function markdownBlocks(source: string): MarkdownBlock[] {
  return orPlain(source, () => blocksOf(marked.lexer(source)));
}

/** Renders a text that grows. Blocks that can no longer change are made only once. */
export class GrowingMarkdown {
  #settled: MarkdownBlock[] = [];
  #settledSource = "";

  blocks(text: string): MarkdownBlock[] {
    const source = text.replace(/\r\n?/g, "\n");
    if (!source.startsWith(this.#settledSource)) {
      this.#settled = [];
      this.#settledSource = "";
    }
    return orPlain(source, () => {
      const tokens = marked.lexer(source.slice(this.#settledSource.length));
      const last = tokens.findLastIndex(isContent);
      // The block before the last can still grow: "2" may turn into the list's next item.
      let open = Math.max(tokens.slice(0, Math.max(last, 0)).findLastIndex(isContent), 0);
      const settling = rawOf(tokens.slice(0, open));
      if (source.startsWith(settling, this.#settledSource.length)) {
        this.#settled.push(...blocksOf(tokens.slice(0, open)));
        this.#settledSource += settling;
      } else {
        open = 0;
      }
      const tail = tokens[last]?.type === "code" ? tokens.slice(last) : mended(tokens.slice(last));
      return [...this.#settled, ...blocksOf([...tokens.slice(open, last), ...tail])];
    });
  }
}

/** Closes the emphasis, code and links that the end of a stream has left open. */
function mended(tokens: Token[]): Token[] {
  return marked.lexer(remend(rawOf(tokens), { linkMode: "text-only", katex: false, htmlTags: false }));
}

function blocksOf(tokens: Token[]): MarkdownBlock[] {
  return tokens.filter(isContent).map((token) => {
    if (token.type === "code") {
      const { text, lang = "" } = token as Tokens.Code;
      return { kind: "code", code: text, language: lang.split(" ")[0] ?? "" };
    }
    // What scrolls must be reachable by keyboard. Every "<" of the model's is escaped by now.
    const html = marked.parser([token]).replace(/<(pre|table)>/g, '<$1 tabindex="0">');
    return { kind: "html", html };
  });
}

/** Markdown that nests too deep for the stack is still shown. */
function orPlain(text: string, render: () => MarkdownBlock[]): MarkdownBlock[] {
  try {
    return render();
  } catch {
    return [{ kind: "plain", text }];
  }
}

function isContent(token: Token): boolean {
  return token.type !== "space" && token.type !== "def";
}

function rawOf(tokens: Token[]): string {
  return tokens.map((token) => token.raw).join("");
}

function anchor(href: string, content: string): string {
  const url = URL.parse(href);
  if (!url || !linkProtocols.has(url.protocol)) return content;
  const address = escapeHtml(url.href);
  return `<a href="${address}" title="${address}" target="_blank" rel="noopener noreferrer">${content}</a>`;
}

function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
