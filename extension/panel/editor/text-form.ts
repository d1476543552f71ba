// A file's bytes as text to edit, and back again with nothing else changed.

export interface TextForm {
  /** Without its byte order mark. */
  text: string;
  mark: "" | "\ufeff";
  /** "mixed" keeps each carriage return as a character of its line. */
  lineEnd: "\n" | "\r\n" | "\r" | "mixed";
}

export function formOf(content: string): TextForm {
  const mark = content.startsWith("\ufeff") ? "\ufeff" : "";
  const ends = new Set(content.match(/\r\n?|\n/g) as ("\n" | "\r\n" | "\r")[] | null);
  const [only = "\n"] = ends;
  return { text: content.slice(mark.length), mark, lineEnd: ends.size > 1 ? "mixed" : only };
}

/** Gives nothing for bytes that are not text. Text that is not `exact` would not be saved as the same bytes. */
export function decode(bytes: Uint8Array): { content: string; exact: boolean } | undefined {
  const wide = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()];
  if (wide) return { content: new TextDecoder(wide).decode(bytes), exact: false };
  if (bytes.includes(0)) return undefined;
  try {
    return { content: new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes), exact: true };
  } catch {
    return { content: new TextDecoder().decode(bytes), exact: false };
  }
}

export function describeForm({ mark, lineEnd }: TextForm): string {
  const ends = { "\n": "", "\r\n": "CRLF", "\r": "CR", mixed: "Mixed line ends" }[lineEnd];
  return [ends, mark && "BOM"].filter(Boolean).join(" · ");
}
