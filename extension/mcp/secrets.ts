// Takes a server's tokens out of what it sends. companion/internal/mcpclient does the same, and the contract suite holds both to it.
import { blankText, spellingsOf } from "../../wasm/embed/blank";
import type { ServerRecord } from "./records";

const secretName = /^[\w.-]*(key|token|secret|pass|password|auth|authorization|bearer|header|sig|signature)$/i;

export function blank(text: string, record: ServerRecord): string {
  return blankText(text, spellingsIn(record));
}

/** Encodes a value with its texts blanked. A number must stay a number. */
export function blankJSON(value: unknown, record: ServerRecord): string {
  const spellings = spellingsIn(record);
  return JSON.stringify(value, (_, part) => {
    if (typeof part === "string") return blankText(part, spellings);
    if (typeof part !== "object" || !part || Array.isArray(part)) return part;
    return Object.fromEntries(Object.entries(part).map(([name, field]) => [blankText(name, spellings), field]));
  });
}

function spellingsIn({ url, secrets = [], grant }: ServerRecord): string[] {
  const granted = [grant?.tokens?.access_token, grant?.tokens?.refresh_token, grant?.client?.client_secret];
  const spellings = [...secrets, ...secretsInURL(url), ...granted].flatMap((secret = "") => spellingsOf(secret));
  // Once a part is blanked, the whole no longer matches.
  return spellings.sort((a, b) => b.length - a.length);
}

/** It leaves out plain words, as in ?features=database, which results may well repeat. */
function secretsInURL(url: string): string[] {
  const address = URL.parse(url);
  if (!address) return [];
  const long = (address.pathname + address.search).match(/[^/?&=,]{16,}/g) ?? [];
  const named = [...address.searchParams].filter(([name]) => secretName.test(name));
  return [...long.filter((part) => /\d|[a-z][A-Z]/.test(part)), ...named.map(([, value]) => value)];
}
