import { TokenType, tokenize } from "@csstools/css-tokenizer";
import { decodeText } from "../decode";
import { blobUrl, load, nowhere, own, type PageFile, plainUrl } from "./files";
import { type Edit, splice } from "./splice";

export interface StyleReference {
  start: number;
  end: number;
  target: string;
  /** It is a string and not a whole url(). */
  quoted: boolean;
  imported: boolean;
}

function styleReferences(css: string): StyleReference[] {
  if (!/url\(|@import|image-set\(/i.test(css)) return [];
  const found: StyleReference[] = [];
  const functions: string[] = [];
  let rule = "";
  for (const token of tokenize({ css })) {
    const [type, , start, last] = token;
    const imported = rule === "import";
    if (token[0] === TokenType.AtKeyword) rule = token[4].value.toLowerCase();
    else if (type === TokenType.Semicolon || type === TokenType.OpenCurly) rule = "";
    else if (token[0] === TokenType.Function) functions.push(token[4].value.toLowerCase());
    else if (type === TokenType.OpenParen) functions.push("(");
    else if (type === TokenType.CloseParen) functions.pop();
    else if (token[0] === TokenType.URL && rule !== "namespace") {
      found.push({ start, end: last + 1, target: token[4].value, quoted: false, imported });
    } else if (token[0] === TokenType.String && rule !== "namespace") {
      const inside = functions.at(-1);
      if (inside ? /^url$|image-set$/.test(inside) : imported) {
        found.push({ start, end: last + 1, target: token[4].value, quoted: true, imported });
      }
    }
  }
  return found;
}

/** `importers` are the sheets that led here, which an @import must not lead back to. */
export function rewriteStyles(css: string, from: URL | string, importers: string[] = []): Promise<string> {
  const edits = styleReferences(css).flatMap(({ start, end, target, quoted, imported }): Edit[] => {
    const url = own(target, from);
    if (!url) return [];
    const text = load(url).then(async (file) => {
      let address = nowhere;
      if (file && !imported) address = plainUrl(file) + url.hash;
      else if (file) address = importers.includes(file.path) ? "data:text/css," : await sheetUrl(file, importers);
      return quoted ? JSON.stringify(address) : `url(${JSON.stringify(address)})`;
    });
    return [{ start, end, text }];
  });
  return splice(css, edits);
}

export async function sheetUrl(file: PageFile, importers: string[] = []): Promise<string> {
  const css = await rewriteStyles(await decodeText(file.content), file.url, [...importers, file.path]);
  return blobUrl(file.path, new Blob([css], { type: "text/css;charset=utf-8" }));
}
