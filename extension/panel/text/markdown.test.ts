import { describe, expect, test } from "vitest";
import { GrowingMarkdown } from "./growing-markdown";
import { type MarkdownBlock, markdownBlocks } from "./markdown";

function html(blocks: MarkdownBlock[]): string {
  return blocks.map((block) => (block.kind === "html" ? block.html : "")).join("");
}

function tagsOf(markup: string): string[] {
  return [...markup.matchAll(/<(\w+)/g)].map(([, tag]) => tag ?? "");
}

describe("a model's Markdown", () => {
  test.each([
    "<script>alert(1)</script>",
    '<img src="//example.com/a.png" onerror="alert(1)">',
    "Before <b>bold</b> <iframe src=//example.com></iframe>",
    "<pre>\n<img src=x>\n</pre>",
    "a <code><img src=x></code> b",
    "<!-- hidden -->",
  ])("keeps raw HTML as text: %j", (source) => {
    const markup = html(markdownBlocks(source));
    expect(tagsOf(markup).filter((tag) => tag !== "p" && tag !== "br")).toEqual([]);
    expect(markup).toContain("&lt;");
  });

  test("shows an image as a link to it", () => {
    const markup = html(markdownBlocks('![a "<cat>"](https://example.com/cat.png?secret=1)'));
    expect(tagsOf(markup)).toEqual(["p", "a"]);
    expect(markup).toContain('href="https://example.com/cat.png?secret=1"');
    expect(markup).toContain("Image: a &#34;&#60;cat&#62;&#34;");
  });

  test.each([
    "javascript:alert(1)",
    "JaVaScRiPt:x",
    "data:text/html,x",
    "chrome://settings",
    "engine.html",
    "#/storage",
  ])("does not link to %s", (address) => expect(html(markdownBlocks(`[here](${address})`))).toBe("<p>here</p>\n"));

  test("opens a link in a new tab, and names its true address", () => {
    expect(html(markdownBlocks(`[bank](<https://example.com/"x> "Your bank")`))).toBe(
      '<p><a href="https://example.com/%22x" title="https://example.com/%22x" target="_blank" rel="noopener noreferrer">bank</a></p>\n',
    );
  });

  test("keeps code as it is", () => {
    expect(markdownBlocks("```html title\n<b>&amp;</b>\n```")).toEqual([
      { kind: "code", language: "html", code: "<b>&amp;</b>" },
    ]);
  });

  test("is shown as plain text when it nests too deep", () => {
    const text = `${">".repeat(20_000)} deep`;
    expect(markdownBlocks(text)).toEqual([{ kind: "plain", text }]);
  });
});

describe("a growing reply", () => {
  const reply =
    "# Prices\n\nThe **best** is `tea`.\n\n1. one\n\n2. two\n\n   more\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n```js\nx * y\n\nz\n```\n\n> quoted\n\nTitle\n===\n\nThe end.";

  test.each([1, 3, 17, 1000])("ends as the whole text does, in pieces of %i", (size) => {
    for (const text of [reply, reply.replaceAll("\n", "\r\n")]) {
      const growing = new GrowingMarkdown();
      for (let end = 0; end < text.length; end += size)
        growing.blocks(text.slice(0, end), text.slice(Math.max(end - 5, 0), end));
      expect(growing.blocks(text)).toEqual(markdownBlocks(reply));
    }
  });

  test("makes its earlier blocks only once", () => {
    const growing = new GrowingMarkdown();
    const [first] = growing.blocks("One.\n\nTwo.\n\nThr");
    expect(growing.blocks("One.\n\nTwo.\n\nThree.\n\nFour")[0]).toBe(first);
  });

  test("closes what is still open, and links nothing until the address is whole", () => {
    expect(html(new GrowingMarkdown().blocks("It is **very go"))).toBe("<p>It is <strong>very go</strong></p>\n");
    expect(html(new GrowingMarkdown().blocks("See [the shop](https://exa"))).toBe("<p>See the shop</p>\n");
  });

  const numbered = (line: (number: number) => string) => Array.from({ length: 600 }, (_, at) => line(at + 1)).join("");

  test.each([
    ["code", `\`\`\`js\n${numbered((n) => `let item${n} = true;\n${n % 7 ? "" : "\n"}`)}\`\`\``],
    ["list", numbered((n) => `${n}. item${n} is **here**\n   - below\n`)],
    ["loose list", numbered((n) => `- item${n} is here\n\n`)],
    ["table", `| a | b |\n|---|---|\n${numbered((n) => `| item${n} | here |\n`)}`],
    ["poem", numbered((n) => `item${n} is a line\n`)],
  ])("makes only the end of a long %s again, and shows each line once", (_, block) => {
    const text = `Before.\n\n${block}\n\nAfter.`;
    const growing = new GrowingMarkdown();
    let blocks: MarkdownBlock[] = [];
    for (let end = 0; end < text.length + 97; end += 97) {
      const before = blocks;
      blocks = growing.blocks(text.slice(0, end));
      expect(JSON.stringify(blocks.filter((it) => !before.includes(it))).length).toBeLessThan(12_000);
    }
    const words = (from: MarkdownBlock[]) => JSON.stringify(from).match(/item\d+|Before|After/g);
    expect(words(blocks)).toEqual(words(markdownBlocks(text)));
    expect(blocks.map((it) => Boolean(it.cut)).slice(0, -1)).toEqual(blocks.map((it) => Boolean(it.resumed)).slice(1));
    expect(new Set(blocks.slice(1, -1).map((it) => it.kind)).size).toBe(1);
    expect(blocks.at(-1)).toEqual({ kind: "html", html: "<p>After.</p>\n" });
  });
});
