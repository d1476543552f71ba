import type { Settings } from "../../../wasm/embed/api.gen";
import { Client } from "../../../wasm/embed/client";
import { failure, type Run } from "./call";

const SETTINGS_MS = 10_000;

/** Asks the engine each time, so that a switch holds from the moment it is turned off. */
export async function currentSettings(): Promise<Settings> {
  const channel = new BroadcastChannel("bobbin");
  const client = new Client(channel);
  const timer = setTimeout(() => client.close(), SETTINGS_MS);
  try {
    return await client.call("settings.get", {});
  } catch {
    throw failure("The page switches could not be read, so nothing was done. Try again.");
  } finally {
    clearTimeout(timer);
    client.close();
    channel.close();
  }
}

export async function readSettings(run: Run): Promise<Settings> {
  run.progress.settings = await run.step(currentSettings);
  return run.progress.settings;
}
