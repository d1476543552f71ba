import type { Engine, Handler, Key, KeyList } from "../../wasm/embed";
import { newQueue } from "../queue";
import { dropGrantSecrets, grantPrefix, listGrantSecrets, putGrantSecret } from "./grants";
import { stringsOf, tidyKey } from "./params";
import { deletePassword, listPasswords, putPassword, type SitePassword, sitePasswords } from "./passwords";
import type { Label } from "./seal";
import type { Vault } from "./vault";

const idPrefix = "connection:";
const tokenPrefix = "host:";

type Answer = (params: unknown) => Promise<unknown>;

/** The connections' keys and the sites' passwords, and the methods of the API that the host answers for them. */
export class Keys {
  readonly #vault: Vault;
  readonly #inTurn = newQueue();
  /** Every page call needs them, so they are kept until the vault changes. */
  #passwords: SitePassword[] | undefined;
  /** Likewise for every request to a model. */
  readonly #keys = new Map<string, Key | undefined>();

  constructor(vault: Vault) {
    this.#vault = vault;
  }

  get(connection: string): Promise<Key | undefined> {
    return this.read(idPrefix + connection);
  }

  /** The token of the paired host at an origin. */
  token(origin: string): Promise<Key | undefined> {
    return this.read(tokenPrefix + origin);
  }

  grantSecret(prefix: string): Promise<Key | undefined> {
    return this.read(grantPrefix + prefix);
  }

  setToken(origin: string, token: string | undefined): Promise<void> {
    return this.write({ id: tokenPrefix + origin, origin }, token);
  }

  /** With no secret, it deletes the record. */
  write(label: Label, secret: string | undefined): Promise<void> {
    return this.#inTurn(() => {
      this.#keys.delete(label.id);
      return secret ? this.#vault.put(label, secret) : this.#vault.delete(label.id);
    });
  }

  labels(): Promise<Label[]> {
    return this.#inTurn(() => this.#vault.list());
  }

  async keepOnlyToken(kept: string | undefined): Promise<void> {
    for (const { id, origin } of await this.labels()) {
      if (id.startsWith(tokenPrefix) && origin !== kept) await this.setToken(origin, undefined);
    }
  }

  read(id: string): Promise<Key | undefined> {
    return this.#inTurn(async () => {
      if (!this.#keys.has(id)) {
        const saved = await this.#vault.get(id);
        this.#keys.set(id, saved && { origin: saved.origin, key: saved.secret });
      }
      return this.#keys.get(id);
    });
  }

  passwords(): Promise<SitePassword[]> {
    return this.#inTurn(async () => {
      this.#passwords ??= await sitePasswords(this.#vault);
      return this.#passwords;
    });
  }

  /** Answers what concerns keys, and passes the rest to the engine. */
  around(engine: Engine): Handler {
    const answers = new Map(
      Object.entries({ ...this.#keyMethods(engine), ...this.#grantMethods(engine), ...this.#vaultMethods(engine) }),
    );
    this.#inTurn(() => this.#dropOrphans(engine)).catch(console.warn);
    return (method, params) => {
      const answer = answers.get(method);
      if (!answer) return (engine.call as Handler)(method, params);
      return this.#inTurn(() => {
        // Even a change that fails may have been stored.
        this.#passwords = undefined;
        this.#keys.clear();
        return answer(params);
      });
    };
  }

  #keyMethods(engine: Engine): Record<string, Answer> {
    const changed = (change: Promise<void>) => change.then(() => this.#announce(engine)).then(() => ({}));
    const remove: Answer = async (params) =>
      changed(this.#vault.delete(idPrefix + stringsOf(params, ["connection"]).connection));
    return {
      "keys.put": async (params) => {
        const { connection, key } = stringsOf(params, ["connection", "key"]);
        const secret = tidyKey(key);
        const { baseUrl } = await engine.call("connections.get", { connection });
        return changed(this.#vault.put({ id: idPrefix + connection, origin: new URL(baseUrl).origin }, secret));
      },
      "keys.list": (params) => {
        stringsOf(params);
        return this.#list();
      },
      "keys.delete": remove,
      "secrets.put": (params) => changed(putPassword(this.#vault, params)),
      "secrets.delete": (params) => changed(deletePassword(this.#vault, params)),
      "secrets.list": (params) => listPasswords(this.#vault, params),
      "connections.delete": async (params) => {
        await (engine.call as Handler)("connections.delete", params);
        return remove(params);
      },
    };
  }

  #grantMethods(engine: Engine): Record<string, Answer> {
    const changing = (method: string) => async (params: unknown) => {
      const result = await (engine.call as Handler)(method, params);
      await dropGrantSecrets(engine, this.#vault);
      return result;
    };
    return {
      "grants.put": changing("grants.put"),
      "grants.delete": changing("grants.delete"),
      "grants.putSecret": async (params) => {
        await putGrantSecret(engine, this.#vault, params);
        await this.#announce(engine);
        return {};
      },
      "grants.listSecrets": (params) => {
        stringsOf(params);
        return listGrantSecrets(this.#vault);
      },
    };
  }

  #vaultMethods(engine: Engine): Record<string, Answer> {
    const vault = this.#vault;
    const announced = (change: Promise<void>) => change.then(() => this.#announce(engine));
    return {
      "vault.status": (params) => {
        stringsOf(params);
        return vault.status();
      },
      "vault.setPassphrase": (params) => {
        const { passphrase, current } = stringsOf(params, ["passphrase"], ["current"]);
        return announced(vault.setPassphrase(passphrase, current));
      },
      "vault.removePassphrase": (params) =>
        announced(vault.removePassphrase(stringsOf(params, ["passphrase"]).passphrase)),
      "vault.unlock": (params) => announced(vault.unlock(stringsOf(params, ["passphrase"]).passphrase)),
      "vault.lock": (params) => {
        stringsOf(params);
        return announced(vault.lock());
      },
      "vault.reset": (params) => {
        stringsOf(params);
        return announced(vault.reset());
      },
    };
  }

  async #announce(engine: Engine) {
    const status = await this.#vault.status();
    await engine.announceVault(status);
    return status;
  }

  async #list(): Promise<KeyList> {
    const labels = (await this.#vault.list()).filter(({ id }) => id.startsWith(idPrefix));
    return { keys: labels.map(({ id, origin }) => ({ connection: id.slice(idPrefix.length), origin })) };
  }

  // A crash can come between deleting a connection or a grant and deleting its secret.
  async #dropOrphans(engine: Engine): Promise<void> {
    await dropGrantSecrets(engine, this.#vault);
    const { connections } = await engine.call("connections.list", {});
    for (const { connection } of (await this.#list()).keys) {
      if (!connections.some(({ id }) => id === connection)) await this.#vault.delete(idPrefix + connection);
    }
  }
}
