import type { Store } from "../disk";
import { type Platform, startEngine } from "../engine";
import type { Key } from "../http";
import { BobbinError } from "../rpc";
import { tidyKey } from "../tidy";
import { Bobbin } from "./bobbin";
import { Hub } from "./events";
import { MemoryStore } from "./memory";
import type { OpenOptions } from "./options";
import { AppTools } from "./tools";

type Runtime = Pick<Platform, "wasm" | "workers" | "explain"> & { folder(name: string): Store };

export async function openLocal(options: OpenOptions, { folder, ...runtime }: Runtime): Promise<Bobbin> {
  const { store, keys, grantSecrets } = options ?? {};
  if (!(store instanceof MemoryStore) && (typeof store !== "string" || !store.trim())) {
    throw new BobbinError("invalid", 'The option "store" must name a folder for the threads, or be memoryStore().');
  }
  const [tools, hub] = [new AppTools(options.tools ?? {}), new Hub()];
  const engine = await startEngine({
    ...runtime,
    store: typeof store === "string" ? folder(store) : () => store.take(),
    keys: async (connection) => tidy(await keys?.(connection)),
    grants: async (prefix) => tidy({ origin: prefix, key: await grantSecrets?.(prefix) }),
    ports: () => ({ tools: tools.declared }),
    drained: () => tools.drained(),
    onEvent: (event) => hub.publish(event),
  });
  void engine.ended.then((error) => hub.end(error));
  return new Bobbin(engine, hub);
}

function tidy(given: { origin: string; key: string | undefined } | undefined): Key | undefined {
  if (given == null) return undefined;
  // Neither is quoted, as the key may be in the wrong place.
  if (!URL.canParse(given.origin))
    throw new Error("the keys callback must give {origin, key}, with a URL as the origin");
  return given.key ? { origin: given.origin, key: tidyKey(given.key) } : undefined;
}
