export interface Edit {
  start: number;
  end: number;
  text: string | Promise<string>;
}

/** Applies edits that do not overlap. */
export async function splice(source: string, edits: Edit[]): Promise<string> {
  const pieces: string[] = [];
  let at = 0;
  for (const { start, end, text } of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    pieces.push(source.slice(at, start), await text);
    at = end;
  }
  return pieces.join("") + source.slice(at);
}
