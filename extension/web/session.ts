// A session is an HttpOnly cookie, and a proof that only this origin can read. The host wants both.

import { errorIn, throwUnanswered } from "../../wasm/embed/host-errors";
import { BobbinError } from "../../wasm/embed/rpc";

/** The host's consent page reads it too. */
const proofKey = "proof";

export const eventsPath = "/v1/events";

export function isSignedIn(): boolean {
  return localStorage.getItem(proofKey) !== null;
}

/** Sends a request once. It fails with a BobbinError unless the host answers with success. */
export async function request(
  path: string,
  init: RequestInit & { headers?: Record<string, string> },
): Promise<Response> {
  const proof = localStorage.getItem(proofKey);
  const headers = { ...init.headers, "Bobbin-Proof": proof ?? "" };
  const response = await fetch(path, { ...init, headers, redirect: "manual" }).catch(throwUnanswered);
  if (response.ok) return response;
  if (response.type === "opaqueredirect") {
    throw new BobbinError("unavailable", "The proxy in front of the host wants you to sign in again. Reload the page.");
  }
  const error = await errorIn(response);
  if (!error) throw new BobbinError("unavailable", `The host’s proxy answered with HTTP ${response.status}.`);
  // A method can fail as unauthorized too, as when a model's server refuses its key. The stream cannot.
  if (response.status === 401 && path === eventsPath && proof === localStorage.getItem(proofKey)) forget();
  throw error;
}

export async function send<T>(method: string, path: string, body?: unknown): Promise<T> {
  const response = await request(path, { method, ...(body !== undefined && { body: JSON.stringify(body) }) });
  return response.json().catch(throwUnanswered);
}

export async function signIn(code: string): Promise<void> {
  const system = /iPhone|iPad|Android|Windows|Mac|CrOS/.exec(navigator.userAgent)?.[0] ?? "Linux";
  const { proof } = await send<{ proof: string }>("POST", "/session", { code, name: `Web app on ${system}` });
  localStorage.setItem(proofKey, proof);
  location.reload();
}

export async function signOut(): Promise<void> {
  await send("DELETE", "/session");
  forget();
}

function forget(): void {
  localStorage.removeItem(proofKey);
  location.reload();
}
