import { expect, test } from "vitest";
import { blankStream, spellingsOf } from "./blank";

async function blanked(key: string, chunks: string[]): Promise<string> {
  const source = new ReadableStream<Uint8Array>({
    start(output) {
      for (const chunk of chunks) output.enqueue(new TextEncoder().encode(chunk));
      output.close();
    },
  });
  return new Response(source.pipeThrough(blankStream(spellingsOf(key)))).text();
}

test.each([
  ["sk-abc/def", "é sk-sk-abc/defsk-abc/def sk-abc", "é sk-******************** sk-abc"],
  ["sk-abc/def", '{"key":"sk-abc\\/def"}', '{"key":"***********"}'],
  ["abababab", "aabababab!", "a********!"],
  ["ollama", "ollama is a placeholder", "ollama is a placeholder"],
])("%s in %s is blanked wherever the chunks are cut", async (key, text, want) => {
  for (let first = 0; first <= text.length; first++) {
    for (let second = first; second <= text.length; second++) {
      expect(await blanked(key, [text.slice(0, first), text.slice(first, second), text.slice(second)])).toBe(want);
    }
  }
});
