import { Lexer } from "marked";
import { viewerKind } from "./kinds";

export type Section = { text: string } | { image: string; alt: string };

const root = "https://workspace.invalid/";
const mostImages = 200;

/** Parts a Markdown file at each workspace image that is a paragraph of its own. */
export function sectionsOf(source: string, path: string): Section[] {
  const tokens = Lexer.lex(source);
  // A link in one section may be defined in another.
  const definitions = tokens.flatMap((token) => (token.type === "def" ? `\n\n${token.raw}` : [])).join("");
  const sections: Section[] = [];
  let text = "";
  for (const token of tokens) {
    const [only, ...others] = (token.type === "paragraph" && token.tokens) || [];
    const image = only?.type === "image" && others.length === 0 && imagePath(only.href, path);
    if (image && sections.length < 2 * mostImages) {
      sections.push({ text: text + definitions }, { image, alt: only.text });
      text = "";
    } else {
      text += token.raw;
    }
  }
  if (sections.length === 0) return [{ text: source }];
  return [...sections, { text: text + definitions }].filter((section) => "image" in section || section.text.trim());
}

function imagePath(reference: string, from: string): string | undefined {
  const url = URL.parse(reference, root + from.split("/").map(encodeURIComponent).join("/"));
  const kind = url && viewerKind(url.pathname);
  if (!url?.href.startsWith(root) || (kind !== "image" && kind !== "svg")) return undefined;
  return decodeURIComponent(url.pathname.slice(1).replace(/%(?![\da-f]{2})/gi, "%25"));
}
