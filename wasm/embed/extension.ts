import type { ApiEvent } from "./api.gen";
import { type App, appHost } from "./app";
import { type Engine, startEngine } from "./engine";
import { type FolderSource, foldersHost } from "./folders";
import type { GrantSource, KeySource, TokenSource } from "./http";
import { machineStarter } from "./linux";
import type { MCPSource } from "./mcp";
import { workersAt } from "./modules";
import { opfsStore } from "./opfs";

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
  /** Without this, threads use no MCP servers. The app answers `mcp.add`, by way of `mcp.parse` and `mcp.register`. */
  mcp?: MCPSource;
  /** Hears every event in order, `ready` first. */
  onEvent?: (event: ApiEvent) => void;
}

/** Opens the engine with the extension's ports. It needs a dedicated worker, and fails with `locked` while another has the folder. */
export function openEngine({
  folder = "bobbin",
  app,
  linux,
  modules,
  folders,
  mcp,
  ...rest
}: EngineOptions): Promise<Engine> {
  return startEngine({
    ...rest,
    store: opfsStore(folder),
    workers: modules ? workersAt(modules) : undefined,
    ports: (ended) => ({
      app: app && appHost(app),
      startMachine: linux && machineStarter(linux, ended),
      folders: folders && foldersHost(folders),
      mcp,
    }),
  });
}
