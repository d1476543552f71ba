import { BobbinError } from "../../wasm/embed";
import { tooNew } from "./database";
import { newSealingKey } from "./seal";

/** A sealing key, wrapped by AES-KW under PBKDF2-SHA-256 of the passphrase. */
export interface Wrapped {
  version: number;
  rounds: number;
  salt: Uint8Array<ArrayBuffer>;
  key: ArrayBuffer;
}

const version = 1;
const rounds = 600_000;
const shortest = 8;
const longest = 1024;

/** Makes a new sealing key, so that an old passphrase opens nothing that is saved later. */
export async function newWrappedKey(typed: string): Promise<{ key: CryptoKey; wrapped: Wrapped }> {
  const passphrase = tidy(typed);
  if ([...passphrase].length < shortest) {
    throw new BobbinError("invalid", `The passphrase is too short. Use at least ${shortest} characters.`);
  }
  const header = { version, rounds, salt: crypto.getRandomValues(new Uint8Array(16)) };
  const wrapper = await derive(passphrase, header);
  const wrapped = { ...header, key: await crypto.subtle.wrapKey("raw", await newSealingKey(true), wrapper, "AES-KW") };
  // Only an extractable key can be wrapped, and the one that is kept must not be.
  return { key: await unwrap(wrapped, wrapper), wrapped };
}

export async function openWrappedKey(typed: string, wrapped: Wrapped): Promise<CryptoKey> {
  if (wrapped.version > version) throw tooNew();
  const wrapper = await derive(tidy(typed), wrapped).catch(() => {
    throw new BobbinError("corrupt", "The vault is damaged. Reset it, and enter your keys again.");
  });
  return unwrap(wrapped, wrapper).catch(() => {
    throw new BobbinError(
      "unauthorized",
      "The passphrase is wrong. Try again, or reset the vault and enter your keys again.",
    );
  });
}

// Keyboards spell the same accented letter in different ways, and a paste can bring a line break.
function tidy(typed: string): string {
  const passphrase = typed.trim().normalize("NFC");
  if (passphrase.length > 2 * longest || [...passphrase].length > longest) {
    throw new BobbinError("limit", `The passphrase is longer than ${longest} characters.`);
  }
  return passphrase;
}

async function derive(passphrase: string, { rounds, salt }: Omit<Wrapped, "key">): Promise<CryptoKey> {
  const material = await crypto.subtle.importKey("raw", new TextEncoder().encode(passphrase), "PBKDF2", false, [
    "deriveKey",
  ]);
  const stretch = { name: "PBKDF2", hash: "SHA-256", iterations: rounds, salt };
  return crypto.subtle.deriveKey(stretch, material, { name: "AES-KW", length: 256 }, false, ["wrapKey", "unwrapKey"]);
}

function unwrap({ key }: Wrapped, wrapper: CryptoKey): Promise<CryptoKey> {
  return crypto.subtle.unwrapKey("raw", key, wrapper, "AES-KW", "AES-GCM", false, ["encrypt", "decrypt"]);
}
