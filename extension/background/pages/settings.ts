import type { Settings } from "../../../wasm/embed/api.gen";
import { Client } from "../../../wasm/embed/client";
import { failure, type Rules, type Run } from "./call";

const SETTINGS_MS = 10_000;

/** It is kept, since a new client must first find the engine. */
let client: Client | undefined;

/** Asks the engine each time, so that a switch holds from the moment it is turned off. */
export async function currentSettings(): Promise<Settings> {
  client ??= new Client(new BroadcastChannel("bobbin"));
  const silence = Promise.withResolvers<never>();
  const timer = setTimeout(silence.reject, SETTINGS_MS);
  try {
    return await Promise.race([client.call("settings.get", {}), silence.promise]);
  } catch {
    throw failure("The page switches could not be read, so nothing was done. Try again.");
  } finally {
    clearTimeout(timer);
  }
}

export async function readSettings(run: Run): Promise<Rules> {
  run.progress.settings = { ...(await run.step(currentSettings)), hosts: run.call.hosts };
  return run.progress.settings;
}
