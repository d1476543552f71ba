const urlSafe = { alphabet: "base64url", omitPadding: true } as const;

export function randomWord(): string {
  return crypto.getRandomValues(new Uint8Array(32)).toBase64(urlSafe);
}

/** A new verifier, and the parameters that commit to it, as in RFC 7636. */
export async function newProof(): Promise<{ verifier: string; challenge: Record<string, string> }> {
  const verifier = randomWord();
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(verifier));
  return {
    verifier,
    challenge: { code_challenge: new Uint8Array(digest).toBase64(urlSafe), code_challenge_method: "S256" },
  };
}

const exchangeMilliseconds = 30_000;

/** Sends a code with its verifier, with no cookies and to no other address. */
export function postProof(url: URL, body: Record<string, string>): Promise<Response> {
  return fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
    credentials: "omit",
    redirect: "error",
    signal: AbortSignal.timeout(exchangeMilliseconds),
  });
}
