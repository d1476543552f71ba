const MASK = "••••••";
const SHORTEST_ENCODED = 6;

/** The ways in which a page, an address or a request may spell a secret, longest first. */
export function spellingsOf(secrets: Iterable<string>): string[] {
  const spellings = [...secrets].flatMap((secret) => {
    const bytes = new TextEncoder().encode(secret);
    // Inside a longer text, base64 can start at any of three bytes.
    const encoded = [0, 1, 2]
      .map((skip) => bytes.subarray(skip, bytes.length - ((bytes.length - skip) % 3)).toBase64())
      .filter((text) => text.length >= SHORTEST_ENCODED);
    const quoted = JSON.stringify(secret).slice(1, -1);
    return [
      secret,
      quoted,
      JSON.stringify(quoted).slice(1, -1),
      quoted.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
      encodeURI(secret.toWellFormed()),
      encodeURIComponent(secret.toWellFormed()),
      new URLSearchParams({ _: secret }).toString().slice(2),
      secret.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll('"', "&quot;"),
      bytes.toBase64(),
      bytes.toHex(),
      ...encoded,
    ];
  });
  return [...new Set(spellings)].filter(Boolean).sort((a, b) => b.length - a.length);
}

export function masked(text: string, spellings: string[]): string {
  return spellings.reduce((rest, spelling) => rest.replaceAll(spelling, MASK), text);
}
