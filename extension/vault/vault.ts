import { type DBSchema, type IDBPDatabase, openDB } from "idb";
import { BobbinError } from "../../wasm/embed";
import { messageOf } from "../../wasm/embed/rpc";

/** What a secret is for. It is stored in the clear, and cannot be changed without breaking the seal. */
export interface Label {
  id: string;
  origin: string;
}

interface Sealed extends Label {
  version: number;
  /** The name of the sealing key, in the store `keys`. */
  sealedBy: string;
  iv: Uint8Array<ArrayBuffer>;
  ciphertext: ArrayBuffer;
}

interface Schema extends DBSchema {
  keys: { key: string; value: CryptoKey };
  secrets: { key: string; value: Sealed };
}

const version = 1;
const deviceKey = "device";
const strict = { durability: "strict" } as const;

/** Secrets in IndexedDB, each sealed with AES-GCM under a key that scripts cannot export. */
export class Vault {
  async put(label: Label, secret: string): Promise<void> {
    await using(async (database) => {
      const header = { ...label, version, sealedBy: deviceKey, iv: crypto.getRandomValues(new Uint8Array(12)) };
      const plaintext = new TextEncoder().encode(secret);
      const ciphertext = await crypto.subtle.encrypt(cipherOf(header), await ensureDeviceKey(database), plaintext);
      const transaction = database.transaction("secrets", "readwrite", strict);
      await Promise.all([transaction.store.put({ ...header, ciphertext }), transaction.done]);
    });
  }

  get(id: string): Promise<(Label & { secret: string }) | undefined> {
    return using(async (database) => {
      const sealed = await database.get("secrets", id);
      if (!sealed) return undefined;
      if (sealed.version > version)
        throw new BobbinError("unavailable", "A newer Bobbin saved this key. Update Bobbin.");
      const key = await database.get("keys", sealed.sealedBy);
      const plaintext = key && (await crypto.subtle.decrypt(cipherOf(sealed), key, sealed.ciphertext).catch(() => {}));
      if (!plaintext) throw new BobbinError("corrupt", "The saved key is damaged. Enter it again.");
      return { id, origin: sealed.origin, secret: new TextDecoder().decode(plaintext) };
    });
  }

  async delete(id: string): Promise<void> {
    await using((database) => {
      const transaction = database.transaction("secrets", "readwrite", strict);
      return Promise.all([transaction.store.delete(id), transaction.done]);
    });
  }

  list(): Promise<Label[]> {
    return using(async (database) => (await database.getAll("secrets")).map(({ id, origin }) => ({ id, origin })));
  }
}

function cipherOf({ version, id, origin, iv }: Omit<Sealed, "ciphertext">): AesGcmParams {
  return { name: "AES-GCM", iv, additionalData: new TextEncoder().encode(JSON.stringify([version, id, origin])) };
}

async function ensureDeviceKey(database: IDBPDatabase<Schema>): Promise<CryptoKey> {
  const stored = await database.get("keys", deviceKey);
  if (stored) return stored;
  const key = await crypto.subtle.generateKey({ name: "AES-GCM", length: 256 }, false, ["encrypt", "decrypt"]);
  const transaction = database.transaction("keys", "readwrite", strict);
  await Promise.all([transaction.store.add(key, deviceKey), transaction.done]);
  return key;
}

// A connection for each use, because the browser closes a kept one after a storage error.
async function using<T>(work: (database: IDBPDatabase<Schema>) => Promise<T>): Promise<T> {
  let database: IDBPDatabase<Schema> | undefined;
  try {
    database = await openDB<Schema>("vault", 1, {
      upgrade(empty) {
        empty.createObjectStore("keys");
        empty.createObjectStore("secrets", { keyPath: "id" });
      },
    });
    return await work(database);
  } catch (error) {
    if (error instanceof BobbinError) throw error;
    const cause = messageOf(error) || String(error);
    throw new BobbinError(
      "unavailable",
      `The key vault failed (${cause}). Check that the disk has room, and try again.`,
    );
  } finally {
    database?.close();
  }
}
