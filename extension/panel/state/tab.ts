import { signal } from "@preact/signals";
import type { Tab } from "../../../wasm/embed/api.gen";
import { watchTab } from "../host";

/** The web page beside the panel. */
export const currentTab = signal<Tab | null>(null);

export function followTab(): void {
  watchTab((tab) => {
    currentTab.value = tab;
  });
}
