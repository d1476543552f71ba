import type { ApiError, ApiEvent, Methods, Vault } from "./api.gen";
import { type App, appHost } from "./app";
import { type FolderSource, foldersHost } from "./folders";
import { type GrantSource, httpHost, type KeySource, type TokenSource } from "./http";
import { decodeJSON, encodeJSON } from "./json";
import { machineStarter } from "./linux";
import { modulesHost } from "./modules";
import { Folder } from "./opfs";
import { BobbinError, codes, messageOf } from "./rpc";
import { startProgram } from "./runtime";
import { spoolIn } from "./spool";

export interface EngineOptions {
  /** The URL of bobbin.wasm. */
  wasm: string | URL;
  /** The folder of the origin private file system that holds the threads: "bobbin" by default. */
  folder?: string;
  /** The engine never sees a key. Without this, requests go without one. */
  keys?: KeySource;
  /** Nor does it see a token. With this, `hosts.attach` pairs it with a host. */
  tokens?: TokenSource;
  /** Nor the secret of an HTTP grant. Without this, a grant that names a header sends nothing. */
  grants?: GrantSource;
  /** Without this, threads have only the file tools. */
  app?: App;
  /** The URL of worker.js in the extension's linux folder. Without this, threads run no commands. */
  linux?: string | URL;
  /** The URL of module-worker.js, which has quickjs.wasm beside it. Without this, threads run no scripts. */
  modules?: string | URL;
  /** Without this, no folder on disk can be linked. */
  folders?: FolderSource;
  /** Hears every event in order, `ready` first. */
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

const usualFolder = "bobbin";
const lockWaitMilliseconds = 5000;

/** Opens the engine. It needs a dedicated worker, and fails with `locked` while another has the folder. */
export async function openEngine(options: EngineOptions): Promise<Engine> {
  const folder = options.folder ?? usualFolder;
  const life = new Life();
  try {
    await holdLock(`bobbin:${folder}`, life.ended);
    const core = await openCore(options, await Folder.open(folder), life);
    return {
      call: (method, params) => call(core, life, method, params),
      announceVault: ({ state }) => life.run(() => core.announceVault(state)),
      close: () => life.run(core.close).finally(() => life.end("The engine is closed. Open it again.")),
      ended: life.ended,
    };
  } catch (error) {
    const message = `The engine could not start: ${messageOf(error)}`;
    life.end(message);
    throw error instanceof BobbinError ? error : new BobbinError("unavailable", message);
  }
}

function holdLock(name: string, until: Promise<unknown>): Promise<void> {
  return new Promise((resolve, reject) => {
    const hold = () => {
      resolve();
      return until;
    };
    navigator.locks.request(name, { signal: AbortSignal.timeout(lockWaitMilliseconds) }, hold).catch(() => {
      reject(new BobbinError("locked", "Another engine has these threads open. Close it, and try again."));
    });
  });
}

async function openCore(options: EngineOptions, disk: Folder, life: Life): Promise<Core> {
  const { wasm, keys, tokens, grants, app, linux, modules, folders, onEvent } = options;
  void life.ended.then(() => disk.close());
  const host = {
    disk,
    http: httpHost(keys ?? (() => undefined), tokens, spoolIn(`${options.folder ?? usualFolder}-spool`), grants),
    room: async () => {
      const { quota = Number.MAX_SAFE_INTEGER, usage = 0 } = await navigator.storage.estimate();
      return quota - usage;
    },
    app: app && appHost(app),
    startMachine: linux && machineStarter(linux, life.ended),
    modules: modules && modulesHost(modules, life.ended),
    folders: folders && foldersHost(folders),
    // Deferred, so that a listener can neither throw into Go nor enter it again.
    notify: (bytes: Uint8Array) => queueMicrotask(() => onEvent?.(decodeJSON<{ params: ApiEvent }>(bytes).params)),
  };
  await startProgram({
    wasm,
    host,
    imports: (memory) => disk.imports(memory),
    onEnd: (cause) => {
      const reason = typeof cause === "number" ? `exit code ${cause}` : messageOf(cause);
      life.end(`The engine crashed (${reason}). Check whether this took effect before you repeat it.`);
    },
  });
  return life.run(() => Reflect.get(host, "open")());
}

async function call<R>(core: Core, life: Life, method: string, params: unknown): Promise<R> {
  if (/^(keys\.|vault\.|hosts\.connect$)/.test(method)) {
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
