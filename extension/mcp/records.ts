import type {
  OAuthDiscoveryState,
  StoredOAuthClientInformation,
  StoredOAuthTokens,
} from "@modelcontextprotocol/client";
import { BobbinError, MCPError } from "../../wasm/embed";
import type { Keys } from "../vault/keys";

export interface Grant {
  redirect: string;
  client?: StoredOAuthClientInformation;
  discovery?: OAuthDiscoveryState;
  tokens?: StoredOAuthTokens;
  scope?: string;
}

/** A launch from `mcp.parse`, filled in, and what signing in has added. */
export interface ServerRecord {
  url: string;
  headers?: Record<string, string>;
  clientId?: string;
  clientSecret?: string;
  secrets?: string[];
  grant?: Grant;
}

const prefix = "mcp:";

/** The servers' records in the vault, by their keys. */
export class Records {
  readonly #keys: Keys;

  constructor(keys: Keys) {
    this.#keys = keys;
  }

  async read(key: string): Promise<ServerRecord> {
    const saved = await this.#keys.read(prefix + key).catch((error) => {
      throw error instanceof BobbinError && error.kind === "locked" ? new MCPError("locked") : error;
    });
    if (!saved) throw new MCPError("unauthorized", "its configuration is no longer in the vault, so add it again");
    return JSON.parse(saved.key);
  }

  /** Its label, which is not sealed, has only the origin. */
  write(key: string, record: ServerRecord): Promise<void> {
    return this.#keys.write({ id: prefix + key, origin: URL.parse(record.url)?.origin ?? "" }, JSON.stringify(record));
  }

  forget(key: string): Promise<void> {
    return this.#keys.write({ id: prefix + key, origin: "" }, undefined);
  }

  async keepOnly(kept: string[]): Promise<void> {
    for (const { id } of await this.#keys.labels()) {
      const key = id.slice(prefix.length);
      if (id.startsWith(prefix) && !kept.includes(key)) await this.forget(key);
    }
  }
}
