import { BobbinError, type Vault as VaultStatus } from "../../wasm/embed";
import { type Contents, load, save } from "./database";
import { newWrappedKey, openWrappedKey } from "./passphrase";
import { type Label, newSealingKey, type Sealed, seal, unseal } from "./seal";

/** Secrets in IndexedDB, each sealed under a key that scripts cannot export. Make one call at a time. */
export class Vault {
  /** The sealing key that the passphrase opened. It is in this worker's memory alone. */
  #unlocked: CryptoKey | undefined;

  async status(): Promise<VaultStatus> {
    if (!(await load()).passphrase) return { state: "device" };
    return { state: this.#unlocked ? "unlocked" : "locked" };
  }

  async list(): Promise<Label[]> {
    return (await load()).secrets.map(({ id, origin }) => ({ id, origin }));
  }

  async get(id: string): Promise<(Label & { secret: string }) | undefined> {
    const contents = await load();
    const sealed = contents.secrets.find((secret) => secret.id === id);
    if (!sealed) return undefined;
    const secret = await unseal(this.#sealingKey(contents), sealed);
    if (secret === undefined) throw new BobbinError("corrupt", "The saved key is damaged. Enter it again.");
    return { id, origin: sealed.origin, secret };
  }

  async put(label: Label, secret: string): Promise<void> {
    const contents = await load();
    let key = this.#sealingKey(contents);
    if (!key) key = contents.device = await newSealingKey(false);
    await save({ ...contents, secrets: [...without(contents, label.id), await seal(key, label, secret)] });
  }

  async delete(id: string): Promise<void> {
    const contents = await load();
    const secrets = without(contents, id);
    if (secrets.length < contents.secrets.length) await save({ ...contents, secrets });
  }

  async setPassphrase(next: string, current: string | undefined): Promise<void> {
    const contents = await load();
    if (contents.passphrase && !current) {
      throw new BobbinError("unauthorized", "The vault has a passphrase already. Give the current one to change it.");
    }
    const old = current ? await open(contents, current) : contents.device;
    const { key, wrapped } = await newWrappedKey(next);
    await save({ passphrase: wrapped, secrets: await reseal(contents, old, key) });
    this.#unlocked = key;
  }

  async removePassphrase(current: string): Promise<void> {
    const contents = await load();
    const [old, device] = [await open(contents, current), await newSealingKey(false)];
    await save({ device, secrets: await reseal(contents, old, device) });
    this.#unlocked = undefined;
  }

  async unlock(passphrase: string): Promise<void> {
    this.#unlocked = await open(await load(), passphrase);
  }

  async lock(): Promise<void> {
    this.#unlocked = undefined;
    if (!(await load()).passphrase) throw noPassphrase();
  }

  async reset(): Promise<void> {
    await save({ secrets: [] });
    this.#unlocked = undefined;
  }

  #sealingKey({ device, passphrase }: Contents): CryptoKey | undefined {
    if (!passphrase) return device;
    if (!this.#unlocked) throw new BobbinError("locked", "The vault is locked. Unlock it, then try again.");
    return this.#unlocked;
  }
}

function open({ passphrase: wrapped }: Contents, passphrase: string): Promise<CryptoKey> {
  if (!wrapped) throw noPassphrase();
  return openWrappedKey(passphrase, wrapped);
}

// A damaged record stays as it is, so that its connection reports the damage and does not go without a key.
function reseal({ secrets }: Contents, from: CryptoKey | undefined, to: CryptoKey): Promise<Sealed[]> {
  return Promise.all(
    secrets.map(async (sealed) => {
      const secret = await unseal(from, sealed);
      return secret === undefined ? sealed : seal(to, sealed, secret);
    }),
  );
}

function without({ secrets }: Contents, id: string): Sealed[] {
  return secrets.filter((secret) => secret.id !== id);
}

function noPassphrase(): BobbinError {
  return new BobbinError("conflict", "The vault has no passphrase. Set one first.");
}
