import { BobbinError, type Engine, type Handler, type Key, type KeyList } from "../../wasm/embed";
import type { Vault } from "./vault";

const idPrefix = "connection:";
const longestKey = 8192;

/** The connections' keys, and the methods of the API that the host answers for them. */
export class Keys {
  readonly #vault: Vault;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(vault: Vault) {
    this.#vault = vault;
  }

  get(connection: string): Promise<Key | undefined> {
    return this.#inTurn(async () => {
      const saved = await this.#vault.get(idPrefix + connection);
      return saved && { origin: saved.origin, key: saved.secret };
    });
  }

  /** Answers what concerns keys, and passes the rest to the engine. */
  around(engine: Engine): Handler {
    const core = engine.call as Handler;
    this.#inTurn(() => this.#dropOrphans(engine)).catch(console.warn);
    return (method, params) => {
      switch (method) {
        case "keys.put":
          return this.#inTurn(() => this.#put(engine, params));
        case "keys.list":
          return this.#inTurn(() => this.#list(params));
        case "keys.delete":
          return this.#inTurn(() => this.#delete(params));
        case "connections.delete":
          return this.#inTurn(() => core(method, params).then(() => this.#delete(params)));
        default:
          return core(method, params);
      }
    };
  }

  async #put(engine: Engine, params: unknown): Promise<object> {
    const { connection, key } = stringsOf(params, "connection", "key");
    const secret = tidy(key);
    const { baseUrl } = await engine.call("connections.get", { connection });
    await this.#vault.put({ id: idPrefix + connection, origin: new URL(baseUrl).origin }, secret);
    return {};
  }

  async #delete(params: unknown): Promise<object> {
    await this.#vault.delete(idPrefix + stringsOf(params, "connection").connection);
    return {};
  }

  async #list(params: unknown): Promise<KeyList> {
    stringsOf(params);
    const labels = (await this.#vault.list()).filter(({ id }) => id.startsWith(idPrefix));
    return { keys: labels.map(({ id, origin }) => ({ connection: id.slice(idPrefix.length), origin })) };
  }

  // A crash can come between deleting a connection and deleting its key.
  async #dropOrphans(engine: Engine): Promise<void> {
    const { connections } = await engine.call("connections.list", {});
    for (const { connection } of (await this.#list({})).keys) {
      if (!connections.some(({ id }) => id === connection)) await this.#delete({ connection });
    }
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }
}

function tidy(pasted: string): string {
  const key = pasted.trim();
  if (key === "") throw new BobbinError("invalid", "The key is empty. Paste it, or use keys.delete to remove one.");
  if (key.length > longestKey) {
    throw new BobbinError("limit", `The key is longer than ${longestKey} characters. Paste only the key.`);
  }
  const at = key.search(/[^ -~]/);
  if (at >= 0) {
    throw new BobbinError(
      "invalid",
      `Character ${at + 1} of the key is a line break, or is invisible or not ASCII, so it cannot go in a header. Copy the key again.`,
    );
  }
  return key;
}

// The messages quote no value, as a key may be in the wrong place.
function stringsOf<Name extends string>(params: unknown, ...names: Name[]): Record<Name, string> {
  const fields = Object(params);
  if (fields !== params || Array.isArray(params)) throw new BobbinError("invalid", "The params must be an object.");
  const stray = Object.keys(fields).find((name) => fields[name] !== undefined && !names.includes(name as Name));
  if (stray !== undefined) {
    const named = /^[a-z]{1,20}$/i.test(stray) ? `the unknown field "${stray}"` : "an unknown field";
    throw new BobbinError("invalid", `The params have ${named}. Leave it out.`);
  }
  const missing = names.find((name) => typeof fields[name] !== "string");
  if (missing) throw new BobbinError("invalid", `The params need the field "${missing}", as text.`);
  return fields;
}
