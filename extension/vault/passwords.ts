// The passwords that the user has saved for sites.
import { BobbinError, type SecretList } from "../../wasm/embed";
import { stringsOf } from "./params";
import type { Label } from "./seal";
import type { Vault } from "./vault";

/** It has no value while the vault is locked. */
export interface SitePassword {
  name: string;
  origin: string;
  value?: string | undefined;
}

const idPrefix = "site:";
const [shortest, longest, longestName] = [4, 1024, 80];

const idOf = (origin: string, name: string) => `${idPrefix}${origin} ${name}`;
const nameOf = ({ id, origin }: Label) => id.slice(idOf(origin, "").length);

async function labels(vault: Vault): Promise<Label[]> {
  return (await vault.list()).filter(({ id }) => id.startsWith(idPrefix));
}

export async function sitePasswords(vault: Vault): Promise<SitePassword[]> {
  const passwords: SitePassword[] = [];
  for (const label of await labels(vault)) {
    // Without its value, a password keeps its site from being read.
    const saved = await vault.get(label.id).catch(() => undefined);
    passwords.push({ name: nameOf(label), origin: label.origin, value: saved?.secret });
  }
  return passwords;
}

export async function listPasswords(vault: Vault, params: unknown): Promise<SecretList> {
  stringsOf(params);
  return { secrets: (await labels(vault)).map((label) => ({ name: nameOf(label), origin: label.origin })) };
}

export async function putPassword(vault: Vault, params: unknown): Promise<void> {
  const given = stringsOf(params, ["name", "origin", "secret"]);
  const [origin, name] = [tidyOrigin(given.origin), tidyName(given.name)];
  // A space may be a part of a password, but no field takes a line break.
  const secret = given.secret.replace(/^\uFEFF|[\r\n]+$/g, "");
  if (secret.length < shortest || secret.length > longest || /[\r\n]/.test(secret)) {
    throw new BobbinError("invalid", `A password must be one line of ${shortest} to ${longest} characters.`);
  }
  if (name.includes(secret))
    throw new BobbinError("invalid", "The model sees the name, so it must not hold the password.");
  await vault.put({ id: idOf(origin, name), origin }, secret);
}

export async function deletePassword(vault: Vault, params: unknown): Promise<void> {
  const { origin, name } = stringsOf(params, ["name", "origin"]);
  await vault.delete(idOf(tidyOrigin(origin), tidyName(name)));
}

function tidyName(typed: string): string {
  const name = typed.trim().replace(/\s+/g, " ").normalize("NFC");
  if (name && name.length <= longestName) return name;
  throw new BobbinError("invalid", `Give the password a name of 1 to ${longestName} characters.`);
}

function tidyOrigin(typed: string): string {
  const text = typed.trim();
  const url = URL.parse(text.includes("://") ? text : `https://${text}`);
  if (url && /^https?:$/.test(url.protocol) && !/[\s%]/.test(url.host)) return url.origin;
  throw new BobbinError(
    "invalid",
    "The site is not a web address. Give that of its sign-in page, such as https://example.org/login.",
  );
}
