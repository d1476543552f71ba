// The secrets of HTTP grants, each under its grant's prefix.
import { BobbinError, type Engine, type GrantSecretList } from "../../wasm/embed";
import { shortestSecret, wordsOf } from "../../wasm/embed/blank";
import { stringsOf, tidyKey } from "./params";
import type { Vault } from "./vault";

export const grantPrefix = "grant:";

export async function putGrantSecret(engine: Engine, vault: Vault, params: unknown): Promise<void> {
  const given = stringsOf(params, ["prefix", "secret"]);
  const secret = tidyKey(given.secret);
  if (wordsOf(secret).length === 0) {
    throw new BobbinError(
      "invalid",
      `The secret needs a word of at least ${shortestSecret} characters, or it could not be found and removed in replies.`,
    );
  }
  const { prefix, header } = await engine.call("grants.get", { prefix: given.prefix });
  if (!header) throw new BobbinError("conflict", "The grant names no header to send a secret in. Give it one first.");
  await vault.put({ id: grantPrefix + prefix, origin: new URL(prefix).origin }, secret);
}

export async function listGrantSecrets(vault: Vault): Promise<GrantSecretList> {
  const ids = (await vault.list()).map(({ id }) => id).filter((id) => id.startsWith(grantPrefix));
  return { prefixes: ids.map((id) => id.slice(grantPrefix.length)) };
}

/** Forgets the secrets that no grant has a use for. */
export async function dropGrantSecrets(engine: Engine, vault: Vault): Promise<void> {
  const { grants } = await engine.call("grants.list", {});
  for (const prefix of (await listGrantSecrets(vault)).prefixes) {
    if (!grants.some((grant) => grant.prefix === prefix && grant.header)) await vault.delete(grantPrefix + prefix);
  }
}
