import type { ApiError, ApiEvent, Methods, Vault } from "./api.gen";
import { Disk, type HeldStore, type Store } from "./disk";
import { type Explain, type GrantSource, httpHost, type KeySource, type TokenSource } from "./http";
import { decodeJSON, encodeJSON } from "./json";
import { modulesHost, type Workers } from "./modules";
import { BobbinError, codes, messageOf } from "./rpc";
import { type Program, startProgram } from "./runtime";

/** What an engine runs on. */
export interface Platform {
  wasm: Program["wasm"];
  store: Store;
  workers?: Workers;
  keys?: KeySource;
  tokens?: TokenSource;
  grants?: GrantSource;
  explain?: Explain;
  /** More of what wasm/main.go reads. */
  ports(ended: Promise<unknown>): object;
  /** Resolves once nothing that an ended engine began can act any more. Until then, the store stays held. */
  drained?(): Promise<unknown>;
  onEvent?: (event: ApiEvent) => void;
}

export interface Engine {
  /** Runs a method. It fails with a BobbinError. The `keys.*` and `vault.*` methods are the app's to answer. */
  call<M extends keyof Methods>(method: M, params: Methods[M]["params"]): Promise<Methods[M]["result"]>;
  /** Sends the event `vault`, for an app that answers those methods. */
  announceVault(vault: Vault): Promise<void>;
  /** Stops the engine and frees its folder. */
  close(): Promise<void>;
  /** Resolves when the engine has closed or crashed, to the error that its calls now fail with. */
  readonly ended: Promise<BobbinError>;
}

/** What wasm/main.go offers. Its promises reject with an ApiError. */
interface Core {
  call(method: string, params: Uint8Array): Promise<Uint8Array>;
  announceVault(state: string): Promise<void>;
  close(): Promise<void>;
  knows(method: string): boolean;
}

export async function startEngine(platform: Platform): Promise<Engine> {
  const life = new Life();
  let released: Promise<unknown> | undefined;
  try {
    const store = await platform.store();
    const disk = new Disk(store.files);
    released = life.ended.then(async () => {
      disk.close();
      await platform.drained?.();
      await store.release();
    });
    const core = await openCore(platform, store, disk, life);
    return {
      call: (method, params) => call(core, life, method, params),
      announceVault: ({ state }) => life.run(() => core.announceVault(state)),
      close: () =>
        life.run(core.close).finally(() => {
          life.end("The engine is closed. Open it again.");
          return released;
        }),
      ended: life.ended,
    };
  } catch (error) {
    const message = `The engine could not start: ${messageOf(error)}`;
    life.end(message);
    await released;
    throw error instanceof BobbinError ? error : new BobbinError("unavailable", message);
  }
}

async function openCore(platform: Platform, store: HeldStore, disk: Disk, life: Life): Promise<Core> {
  const { wasm, keys, tokens, grants, explain, workers, onEvent } = platform;
  const host = {
    ...platform.ports(life.ended),
    disk,
    http: httpHost(keys ?? (() => undefined), tokens, store.spool, grants, explain),
    room: store.room,
    modules: workers && modulesHost(workers, life.ended),
  };
  const notify = (bytes: Uint8Array) => {
    const { params } = decodeJSON<{ params: ApiEvent }>(bytes);
    // Deferred, so that a listener can neither throw into Go nor enter it again.
    queueMicrotask(() => onEvent?.(params));
  };
  const stop = await startProgram({
    wasm,
    host,
    imports: (view) => ({
      ...disk.imports(view),
      host: { notify: (pointer: number, length: number) => notify(view(pointer, length)) },
    }),
    onEnd: (cause) => {
      const reason = typeof cause === "number" ? `exit code ${cause}` : messageOf(cause);
      life.end(`The engine crashed (${reason}). Check whether this took effect before you repeat it.`);
    },
  });
  void life.ended.then(stop);
  return life.run(() => Reflect.get(host, "open")());
}

async function call<R>(core: Core, life: Life, method: string, params: unknown): Promise<R> {
  if (/^(keys\.|vault\.|secrets\.|grants\.putSecret$|hosts\.connect$|mcp\.(add|signIn|finishSignIn)$)/.test(method)) {
    throw new BobbinError("invalid", `The engine holds no keys, and its host has no ${method}.`, codes.noSuchMethod);
  }
  const encoded = encodeJSON(params ?? {});
  try {
    return decodeJSON(await life.run(() => core.call(method, encoded)));
  } catch (error) {
    if (!(error instanceof BobbinError) || life.over || core.knows(method)) throw error;
    throw new BobbinError(error.kind, error.message, codes.noSuchMethod);
  }
}

/** Fails the calls into a Go program when it ends, since their promises would never settle. */
class Life {
  over: BobbinError | undefined;
  readonly #ended = Promise.withResolvers<BobbinError>();
  readonly #open = new Set<(error: BobbinError) => void>();

  get ended(): Promise<BobbinError> {
    return this.#ended.promise;
  }

  run<T>(enter: () => Promise<T>): Promise<T> {
    if (this.over) return Promise.reject(this.over);
    return new Promise((resolve, reject) => {
      this.#open.add(reject);
      void enter()
        .then(resolve, ({ kind, message }: ApiError) => reject(new BobbinError(kind, message)))
        .finally(() => this.#open.delete(reject));
    });
  }

  end(message: string): void {
    this.over ??= new BobbinError("unavailable", message);
    for (const reject of this.#open) reject(this.over);
    this.#ended.resolve(this.over);
  }
}
