import type { Token, Tokens } from "marked";
import remend from "remend";
import { blocksOf, isContent, lex, type MarkdownBlock, orPlain } from "./markdown";

/** A block that grows past this many characters is cut into parts, so that only its last is made again. */
const longestOpen = 2500;
/** Code is dearer to draw, and its cuts do not show. */
const longestOpenCode = 800;

/** The start of a long block, and the lines that must come before its rest. */
interface Cut {
  source: string;
  opening: string;
}

/** Renders a text that grows, at a cost that does not. Blocks that can no longer change are made only once. */
export class GrowingMarkdown {
  #settled: MarkdownBlock[] = [];
  /** The text that has not settled. */
  #rest = "";
  /** Set while the rest goes on with a block that was cut. */
  #opening: string | undefined;
  #seen = 0;
  #afterReturn = false;

  /** Each text must start with the one before. Where `tail`, its end, has all that is new, the whole is not read. */
  take(text: string, tail = ""): void {
    const length = text.length - this.#seen;
    const added = length <= tail.length ? tail.slice(tail.length - length) : text.slice(this.#seen);
    this.#rest += added.slice(this.#afterReturn && added.startsWith("\n") ? 1 : 0).replace(/\r\n?/g, "\n");
    if (added) this.#afterReturn = added.endsWith("\r");
    this.#seen = text.length;
  }

  blocks(text: string, tail?: string): MarkdownBlock[] {
    this.take(text, tail);
    return orPlain(text, () => this.#render());
  }

  #render(): MarkdownBlock[] {
    const pending = (this.#opening ?? "") + this.#rest;
    let tokens = lex(pending);
    const last = tokens.findLastIndex(isContent);
    const cut = cutOf(tokens[last]);
    if (cut && this.#settle(pending, [...tokens.slice(0, last), ...lex(cut.source)], cut)) return this.#render();

    // The block before the last can still grow: "2" may turn into the list's next item.
    const open = tokens.slice(0, Math.max(last, 0)).findLastIndex(isContent);
    const tail = tokens[last]?.type === "code" ? tokens.slice(last) : mended(tokens.slice(last));
    tokens = tokens.slice(0, Math.max(last, 0));
    if (open > 0 && this.#settle(pending, tokens.slice(0, open))) tokens = tokens.slice(open);
    return this.#settled.concat(this.#blocksOf([...tokens, ...tail]));
  }

  /** Returns false, and settles nothing, if the tokens do not spell the start of the pending text. */
  #settle(pending: string, tokens: Token[], cut?: Cut): boolean {
    const spelled = rawOf(tokens);
    const taken = spelled.length - (this.#opening?.length ?? 0);
    if (taken <= 0 || !pending.startsWith(spelled)) return false;
    const blocks = this.#blocksOf(tokens);
    const last = blocks.at(-1);
    if (cut && last) last.cut = true;
    this.#settled.push(...blocks);
    this.#rest = this.#rest.slice(taken);
    this.#opening = cut?.opening;
    return true;
  }

  #blocksOf(tokens: Token[]): MarkdownBlock[] {
    const blocks = blocksOf(tokens);
    if (blocks[0] && this.#opening !== undefined) blocks[0].resumed = true;
    return blocks;
  }
}

const openingLines: Record<string, number> = { code: 1, table: 2, paragraph: 0, blockquote: 0 };

/** The last two lines or items are left open, as they may still change. */
function cutOf(token: Token | undefined): Cut | undefined {
  if (!token || token.raw.length <= (token.type === "code" ? longestOpenCode : longestOpen)) return undefined;
  if (token.type === "list") {
    const items = (token as Tokens.List).items.slice(0, -2);
    return items.length > 0 ? { source: rawOf(items), opening: "" } : undefined;
  }
  const opening = "codeBlockStyle" in token && token.codeBlockStyle ? 0 : openingLines[token.type];
  const lines = token.raw.trimEnd().split(/(?<=\n)/);
  if (opening === undefined || lines.length <= opening + 2) return undefined;
  return { source: lines.slice(0, -2).join(""), opening: lines.slice(0, opening).join("") };
}

/** Closes the emphasis, code and links that the end of a stream has left open. */
function mended(tokens: Token[]): Token[] {
  return lex(remend(rawOf(tokens), { linkMode: "text-only", katex: false, htmlTags: false }));
}

function rawOf(tokens: Token[]): string {
  return tokens.map((token) => token.raw).join("");
}
