/** A shorter key is a placeholder, such as "ollama", and blanking it would damage ordinary text. */
export const shortestSecret = 8;
const asterisk = 0x2a;

/** The ways in which a response may spell a key, or a word of it: as it is, inside a JSON string, and in a URL. */
export function spellingsOf(key: string): string[] {
  if (key.length < shortestSecret) return [];
  const spellings = [key, ...wordsOf(key)].flatMap((part) => {
    const escaped = JSON.stringify(part).slice(1, -1);
    return [escaped.replaceAll("/", "\\/"), escaped, part, encodeURIComponent(part)];
  });
  return [...new Set(spellings)];
}

/** The parts of a value such as "Bearer KEY" that a server may repeat by themselves. */
export function wordsOf(secret: string): string[] {
  return secret.split(/[ ,;"]/).filter((word) => word.length >= shortestSecret);
}

export function blankText(text: string, spellings: string[]): string {
  return spellings.reduce((rest, spelling) => rest.replaceAll(spelling, "*".repeat(spelling.length)), text);
}

/** Blanks a key in a stream. It holds back only an end that could be the start of the key. */
export function blankStream(spellings: string[]): TransformStream<Uint8Array, Uint8Array> {
  const patterns = spellings.map((spelling) => new TextEncoder().encode(spelling));
  let held = new Uint8Array();
  return new TransformStream({
    transform(chunk, output) {
      const bytes = new Uint8Array(held.length + chunk.length);
      bytes.set(held);
      bytes.set(chunk, held.length);
      const settled = Math.min(bytes.length, ...patterns.map((pattern) => blankInPlace(bytes, pattern)));
      held = bytes.slice(settled);
      output.enqueue(bytes.subarray(0, settled));
    },
    flush(output) {
      output.enqueue(held);
    },
  });
}

/** Returns where a match that the end of `bytes` cuts short begins, or else their length. */
function blankInPlace(bytes: Uint8Array, pattern: Uint8Array): number {
  for (let at = 0; at < bytes.length; at++) {
    let matched = 0;
    while (matched < pattern.length && bytes[at + matched] === pattern[matched]) matched++;
    if (matched === pattern.length) bytes.fill(asterisk, at, at + matched);
    else if (at + matched === bytes.length) return at;
  }
  return bytes.length;
}
