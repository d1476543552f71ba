import { tooNew } from "./database";

/** What a secret is for. It is stored in the clear, and cannot be changed without breaking the seal. */
export interface Label {
  id: string;
  origin: string;
}

export interface Sealed extends Label {
  version: number;
  iv: Uint8Array<ArrayBuffer>;
  ciphertext: ArrayBuffer;
}

const version = 1;

export function newSealingKey(extractable: boolean): Promise<CryptoKey> {
  return crypto.subtle.generateKey({ name: "AES-GCM", length: 256 }, extractable, ["encrypt", "decrypt"]);
}

export async function seal(key: CryptoKey, { id, origin }: Label, secret: string): Promise<Sealed> {
  const header = { version, id, origin, iv: crypto.getRandomValues(new Uint8Array(12)) };
  const ciphertext = await crypto.subtle.encrypt(cipherOf(header), key, new TextEncoder().encode(secret));
  return { ...header, ciphertext };
}

/** Resolves to undefined if the record is damaged, or was sealed with another key. */
export async function unseal(key: CryptoKey | undefined, sealed: Sealed): Promise<string | undefined> {
  if (sealed.version > version) throw tooNew();
  const plaintext = key && (await crypto.subtle.decrypt(cipherOf(sealed), key, sealed.ciphertext).catch(() => {}));
  return plaintext ? new TextDecoder().decode(plaintext) : undefined;
}

function cipherOf({ version, id, origin, iv }: Omit<Sealed, "ciphertext">): AesGcmParams {
  return { name: "AES-GCM", iv, additionalData: new TextEncoder().encode(JSON.stringify([version, id, origin])) };
}
