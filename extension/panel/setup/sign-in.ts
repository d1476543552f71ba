// OpenRouter's sign-in: OAuth with PKCE, which ends in an API key.

import { runSignIn, signInCallback } from "../host";
import { clip } from "../text/format";
import { newProof, postProof } from "./pkce";

/** Returns a key for the server at a tidied base URL. */
export async function signIn(baseUrl: string): Promise<string> {
  const { verifier, challenge } = await newProof();
  const page = new URL("/auth", baseUrl);
  page.search = new URLSearchParams({ callback_url: signInCallback(), ...challenge }).toString();
  const answer = await runSignIn(page.href).catch((error) => {
    throw failure(`The sign-in did not finish: ${error.message}`);
  });
  const code = URL.parse(answer)?.searchParams.get("code");
  if (!code) throw failure(`${page.host} did not grant access.`);
  return exchange(new URL(`${baseUrl}/auth/keys`), code, verifier);
}

async function exchange(url: URL, code: string, verifier: string): Promise<string> {
  const response = await postProof(url, { code, code_verifier: verifier, code_challenge_method: "S256" }).catch(() => {
    throw failure(`Could not reach ${url.host} to fetch the key.`);
  });
  const body = await response.json().catch(() => undefined);
  if (response.ok && typeof body?.key === "string" && body.key) return body.key;
  const said = typeof body?.error?.message === "string" ? ` It said: “${clip(body.error.message, 200)}”` : "";
  throw failure(`${url.host} gave no key (HTTP ${response.status}).${said}`);
}

function failure(what: string): Error {
  return new Error(`${what} Sign in again, or paste a key.`);
}
