// Connecting to a host: PKCE at its /connect, which ends in a token.

import { isPrivate } from "../../background/pages/sites";
import { runSignIn, signInCallback } from "../host";
import { whenUnlocked } from "../settings/unlock";
import { newProof, postProof, randomWord } from "../setup/pkce";
import { engine } from "../state/engine";
import { clip } from "../text/format";

export const usualAddress = "http://127.0.0.1:7457";

/** Whether an address, as typed, leads off this machine by plain http. */
export function isUnencrypted(address: string): boolean {
  const typed = address.trim();
  const url = URL.parse(typed.includes("://") ? typed : `http://${typed}`);
  if (url?.protocol !== "http:" || /^(localhost|127\.[\d.]+|\[::1\])$/.test(url.hostname)) return false;
  // The engine takes a public name with no scheme for https.
  return typed.includes("://") || isPrivate(url.href);
}

export async function pair(typed: string): Promise<void> {
  const { url } = await engine.call("hosts.find", { url: typed });
  const token = await askForToken(url);
  await whenUnlocked(() => engine.call("hosts.connect", { url, token }));
}

async function askForToken(origin: string): Promise<string> {
  const { verifier, challenge } = await newProof();
  const { store } = await engine.call("meta.get", {});
  const state = randomWord();
  const page = new URL("/connect", origin);
  // The store lasts as long as its record of the threads that have moved, so it makes the right device.
  const asked = {
    redirect_uri: signInCallback(),
    state,
    scope: "browser",
    device: `browser-${store}`,
    name: ownName(),
  };
  page.search = new URLSearchParams({ ...asked, ...challenge }).toString();
  const ended = await runSignIn(page.href).catch((error) => {
    throw new Error(`Connecting did not finish: ${error.message}`);
  });
  const answer = URL.parse(ended)?.searchParams;
  const code = answer?.get("state") === state && answer.get("code");
  if (!code) throw new Error("Connecting was cancelled.");

  const proof = { code, code_verifier: verifier, redirect_uri: asked.redirect_uri };
  const response = await postProof(new URL("/connect/token", origin), proof).catch(() => {
    throw new Error(`${page.host} stopped answering. Connect again.`);
  });
  const body = await response.json().catch(() => undefined);
  if (response.ok && typeof body?.token === "string") return body.token;
  const said = typeof body?.error?.message === "string" ? clip(body.error.message, 200) : "Connect again.";
  throw new Error(`${page.host} gave no token (HTTP ${response.status}). ${said}`);
}

/** What the consent page and `bobbin token list` call this browser. */
function ownName(): string {
  type Agent = { brands: { brand: string }[]; platform: string };
  const { brands, platform } = (navigator as Navigator & { userAgentData: Agent }).userAgentData;
  const brand = brands.find(({ brand }) => !/brand|^chromium$/i.test(brand))?.brand ?? "Chromium";
  return platform ? `${brand} on ${platform}` : brand;
}
