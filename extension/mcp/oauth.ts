import {
  auth,
  computeScopeUnion,
  extractWWWAuthenticateParams,
  type FetchLike,
  type OAuthClientProvider,
} from "@modelcontextprotocol/client";
import { BobbinError } from "../../wasm/embed";
import { bare, fetchPastSpentConnections } from "../../wasm/embed/http";
import { messageOf } from "../../wasm/embed/rpc";
import type { Grant, Records, ServerRecord } from "./records";
import { blank } from "./secrets";

const requestMilliseconds = 30_000;

/** It follows only the redirects of metadata, as others could take a code or a token elsewhere. */
const fetchFn: FetchLike = (url, init) =>
  fetchPastSpentConnections(url, {
    ...init,
    ...bare,
    redirect: init?.method === "POST" ? "error" : "follow",
    signal: AbortSignal.timeout(requestMilliseconds),
  });

/** One run of the SDK's OAuth. It works on a copy of the grant, which is saved once it has tokens. */
class Flow {
  readonly state = crypto.randomUUID();
  readonly record: ServerRecord & { grant: Grant };
  page: URL | undefined;
  readonly #provider: OAuthClientProvider;

  constructor(record: ServerRecord, grant: Grant, redirect: string) {
    this.record = { ...record, grant };
    const registered = record.clientId ? { client_id: record.clientId, client_secret: record.clientSecret } : undefined;
    let verifier = "";
    this.#provider = {
      redirectUrl: redirect,
      // Its warnings quote the server, which could quote a token.
      sdkLogger: {},
      clientMetadata: {
        client_name: "Bobbin",
        redirect_uris: [redirect],
        grant_types: ["authorization_code", "refresh_token"],
        response_types: ["code"],
      },
      state: () => this.state,
      clientInformation: () => grant.client ?? registered,
      saveClientInformation: (client) => void Object.assign(grant, { client }),
      discoveryState: () => grant.discovery,
      saveDiscoveryState: (discovery) => void Object.assign(grant, { discovery }),
      tokens: () => grant.tokens,
      saveTokens: (tokens) => void Object.assign(grant, { tokens }),
      codeVerifier: () => verifier,
      saveCodeVerifier: (made) => {
        verifier = made;
      },
      redirectToAuthorization: (page) => {
        this.page = page;
      },
    };
  }

  run(options: Omit<Parameters<typeof auth>[1], "serverUrl"> = {}) {
    return auth(this.#provider, { serverUrl: this.record.url, fetchFn, ...options });
  }

  failure(server: string, error: unknown): BobbinError {
    const cause = blank(messageOf(error), this.record).slice(0, 400).replace(/\.$/, "");
    return new BobbinError("unauthorized", `Signing in to ${JSON.stringify(server)} failed: ${cause}.`);
  }
}

/** The sign-ins to servers, by their keys. */
export class SignIns {
  readonly #records: Records;
  readonly #challenges = new Map<string, ReturnType<typeof extractWWWAuthenticateParams>>();
  readonly #flows = new Map<string, Flow>();

  constructor(records: Records) {
    this.#records = records;
  }

  /** A sign-in starts from the server's last refusal. */
  noteChallenge(key: string, refusal: Response): void {
    this.#challenges.set(key, extractWWWAuthenticateParams(refusal));
  }

  /** Gives the page to show. */
  async begin(key: string, server: string, redirect: string): Promise<string> {
    const record = await this.#records.read(key);
    const { scope: wanted, resourceMetadataUrl } = this.#challenges.get(key) ?? {};
    const flow = new Flow(record, { redirect }, redirect);
    try {
      // A sign-in for one more scope keeps those that were granted.
      await flow.run({ scope: computeScopeUnion(record.grant?.scope, wanted), resourceMetadataUrl });
      if (!flow.page || !/^https?:$/.test(flow.page.protocol)) throw new Error("it names no web page to sign in on");
    } catch (error) {
      throw flow.failure(server, error);
    }
    flow.record.grant.scope = flow.page.searchParams.get("scope") ?? undefined;
    this.#flows.set(key, flow);
    return flow.page.href;
  }

  async finish(key: string, server: string, endedAt: string): Promise<void> {
    const flow = this.#flows.get(key);
    if (!flow) throw new BobbinError("conflict", `No sign-in to ${JSON.stringify(server)} is under way. Start again.`);
    this.#flows.delete(key);
    const { code, state, iss, error = "no code came" } = Object.fromEntries(URL.parse(endedAt)?.searchParams ?? []);
    try {
      if (!code) throw new Error(`access was not granted (${error})`);
      if (state !== flow.state) throw new Error("state mismatch");
      await flow.run({ authorizationCode: code, iss });
    } catch (error) {
      throw flow.failure(server, error);
    }
    await this.#records.write(key, flow.record);
  }

  /** Replaces an access token that was refused, and says whether there is a new one. A refresh token may be good only once. */
  renew(key: string, refused: string): Promise<boolean> {
    return navigator.locks.request(`mcp:${key}`, async () => {
      const record = await this.#records.read(key);
      if (record.grant?.tokens?.access_token !== refused) return true;
      if (!record.grant.tokens.refresh_token) return false;
      const flow = new Flow(record, record.grant, record.grant.redirect);
      if ((await flow.run().catch(() => {})) !== "AUTHORIZED") return false;
      await this.#records.write(key, flow.record);
      return true;
    });
  }
}
