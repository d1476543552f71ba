import { BobbinError, type Engine, type Handler, MCPError, type MCPSource } from "../../wasm/embed";
import { version } from "../manifest.json";
import type { Keys } from "../vault/keys";
import { stringsOf } from "../vault/params";
import { conceal, fill } from "./conceal";
import { Records } from "./records";
import type { connector } from "./sdk";

/** api.MaxMCPConfigBytes. */
const mostConfigBytes = 256 << 10;

/** The extension's MCP port, and the methods that it answers so that the engine never holds a token. */
export class Servers implements MCPSource {
  readonly #records: Records;
  #sdk: Promise<ReturnType<typeof connector>> | undefined;

  constructor(keys: Keys) {
    this.#records = new Records(keys);
  }

  async open(key: string, signal: AbortSignal) {
    return (await this.#loaded()).open(key, signal);
  }

  forget(key: string): Promise<void> {
    return this.#records.forget(key);
  }

  around(engine: Engine, rest: Handler): Handler {
    // A crash can come between changing the list and changing the vault.
    const tidied = engine
      .call("mcp.list", {})
      .then(({ servers }) => this.#records.keepOnly(servers.map(({ key }) => key)))
      .catch(console.warn);
    const answers = new Map<string, (params: unknown) => Promise<unknown>>([
      ["mcp.add", (params) => this.#add(engine, params)],
      ["mcp.signIn", (params) => this.#signIn(engine, params)],
      ["mcp.finishSignIn", (params) => this.#finishSignIn(engine, params)],
    ]);
    return (method, params) => {
      const answer = answers.get(method);
      return answer ? tidied.then(() => answer(params)).catch(throwForTheUser) : rest(method, params);
    };
  }

  #loaded() {
    this.#sdk ??= import("./sdk").then(({ connector }) => connector(this.#records, version));
    return this.#sdk;
  }

  async #add(engine: Engine, params: unknown) {
    const { config } = stringsOf(params, ["config"]);
    if (new Blob([config]).size > mostConfigBytes) {
      const limit = `${mostConfigBytes >> 10} KiB`;
      throw new BobbinError("limit", `The configuration is longer than ${limit}. Paste only its mcpServers.`);
    }
    const { concealed, texts } = conceal(config);
    const parsed = await engine.call("mcp.parse", { config: concealed });
    for (const [at, { key }] of parsed.entries.entries()) {
      await this.#records.write(key, fill(parsed.launches?.[at] ?? "", texts));
    }
    return engine.call("mcp.register", parsed);
  }

  async #signIn(engine: Engine, params: unknown) {
    const { server, redirect } = stringsOf(params, ["server", "redirect"]);
    const { key } = await engine.call("mcp.refresh", { server });
    return { server, url: await (await this.#loaded()).signIns.begin(key, server, redirect) };
  }

  async #finishSignIn(engine: Engine, params: unknown) {
    const { server, url } = stringsOf(params, ["server", "url"]);
    const { servers } = await engine.call("mcp.list", {});
    await (await this.#loaded()).signIns.finish(servers.find(({ name }) => name === server)?.key ?? "", server, url);
    return engine.call("mcp.refresh", { server });
  }
}

function throwForTheUser(error: unknown): never {
  if (!(error instanceof MCPError)) throw error;
  if (error.fault === "locked") throw new BobbinError("locked", "The vault is locked. Unlock it, then try again.");
  throw new BobbinError("conflict", `The server cannot be used: ${error.message}.`);
}
