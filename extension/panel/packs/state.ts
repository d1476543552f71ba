import { signal } from "@preact/signals";
import { Package } from "lucide";
import type { PackList } from "../../../wasm/embed/api.gen";
import type { Suggestion } from "../composer/suggestions";
import { engine, onChange } from "../state/engine";

/** Changes whenever the packs may have, so that what shows them asks again. */
export const packChanges = signal(0);

onChange(
  ({ type }) => type === "packs",
  () => packChanges.value++,
);

let listed: { at: number; list: Promise<PackList> } | undefined;

export function listPacks(): Promise<PackList> {
  if (listed?.at !== packChanges.peek()) {
    listed = { at: packChanges.peek(), list: engine.call("packs.list", {}) };
    listed.list.catch(() => {
      listed = undefined;
    });
  }
  return listed.list;
}

/** The engine loads the pack that a message starts with, so a suggestion only completes the name. */
export async function suggestPacks(query: string): Promise<Suggestion[]> {
  const { packs } = await listPacks();
  return packs
    .filter(({ name, enabled }) => enabled && name.startsWith(query.toLowerCase()))
    .map(({ name, description }) => ({
      label: `/${name}`,
      hint: description,
      icon: Package,
      insert: `/${name} `,
      take() {},
    }));
}
