import { LanguageDescription, type LanguageSupport } from "@codemirror/language";
import { languages } from "@codemirror/language-data";
import { highlightCode, tagHighlighter } from "@lezer/highlight";
import { baseName } from "../text/paths";
import { palette } from "./palette";

/** A piece of a line, with its kind in the palette if it has one. */
export interface Span {
  text: string;
  kind?: string;
}

/** Cuts code into lines of spans. */
export type Painter = (code: string) => Span[][];

const highlighter = tagHighlighter(Object.entries(palette).map(([kind, tag]) => ({ tag, class: kind })));

/** Finds a language by its name, its usual extension or the path of a file. */
export async function loadLanguage(name: string): Promise<LanguageSupport | undefined> {
  const found =
    LanguageDescription.matchLanguageName(languages, name, false) ??
    LanguageDescription.matchFilename(languages, baseName(name)) ??
    LanguageDescription.matchFilename(languages, `.${name.toLowerCase()}`);
  return found?.load();
}

export async function loadPainter(name: string): Promise<Painter | undefined> {
  const parser = (await loadLanguage(name))?.language.parser;
  if (!parser) return undefined;
  return (code) => {
    const lines: Span[][] = [[]];
    const addSpan = (text: string, kinds: string) => lines.at(-1)?.push({ text, kind: kinds.split(" ").at(-1) });
    highlightCode(code, parser.parse(code), highlighter, addSpan, () => lines.push([]));
    return lines;
  };
}
