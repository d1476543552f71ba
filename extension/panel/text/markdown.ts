// Model output is untrusted. The HTML made here holds no markup of the model's own,
// and nothing that loads by itself.

import { Marked, type Token, type Tokens } from "marked";

export type MarkdownBlock = (
  | { kind: "html"; html: string }
  | { kind: "code"; code: string; language: string }
  | { kind: "plain"; text: string }
) & {
  /** While a long block streams, it comes in parts: one that is cut is resumed by the next. */
  cut?: boolean;
  resumed?: boolean;
};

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
  return orPlain(source, () => blocksOf(lex(source)));
}

export function lex(source: string): Token[] {
  return marked.lexer(source);
}

export function blocksOf(tokens: Token[]): MarkdownBlock[] {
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
export function orPlain(text: string, render: () => MarkdownBlock[]): MarkdownBlock[] {
  try {
    return render();
  } catch {
    return [{ kind: "plain", text }];
  }
}

export function isContent(token: Token): boolean {
  return token.type !== "space" && token.type !== "def";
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
