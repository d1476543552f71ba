import { type DBSchema, type IDBPDatabase, openDB } from "idb";
import { BobbinError } from "../../wasm/embed";
import { messageOf } from "../../wasm/embed/rpc";
import type { Wrapped } from "./passphrase";
import type { Sealed } from "./seal";

interface Schema extends DBSchema {
  /** Holds one of the two at most. */
  keys: { key: "device" | "passphrase"; value: CryptoKey | Wrapped };
  secrets: { key: string; value: Sealed };
}

/** All that the vault stores. With neither key, it has held no secret yet. */
export interface Contents {
  device?: CryptoKey;
  passphrase?: Wrapped;
  secrets: Sealed[];
}

const stores = ["keys", "secrets"] as const;

export function load(): Promise<Contents> {
  return using(async (database) => {
    const transaction = database.transaction(stores);
    const [device, passphrase, secrets] = await Promise.all([
      transaction.objectStore("keys").get("device") as Promise<CryptoKey | undefined>,
      transaction.objectStore("keys").get("passphrase") as Promise<Wrapped | undefined>,
      transaction.objectStore("secrets").getAll(),
      transaction.done,
    ]);
    return { device, passphrase, secrets };
  });
}

/** Replaces the contents in one transaction, so that keys and secrets always match. */
export async function save({ device, passphrase, secrets }: Contents): Promise<void> {
  await using((database) => {
    const transaction = database.transaction(stores, "readwrite", { durability: "strict" });
    return Promise.all([
      ...stores.map((store) => transaction.objectStore(store).clear()),
      device && transaction.objectStore("keys").add(device, "device"),
      passphrase && transaction.objectStore("keys").add(passphrase, "passphrase"),
      ...secrets.map((secret) => transaction.objectStore("secrets").add(secret)),
      transaction.done,
    ]);
  });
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
    if (error instanceof DOMException && error.name === "VersionError") throw tooNew();
    const cause = messageOf(error) || String(error);
    throw new BobbinError(
      "unavailable",
      `The key vault failed (${cause}). Check that the disk has room, and try again.`,
    );
  } finally {
    database?.close();
  }
}

export function tooNew(): BobbinError {
  return new BobbinError("unavailable", "A newer Bobbin saved these keys. Update Bobbin.");
}
