import { computed, signal } from "@preact/signals";
import type { Tab } from "../../../wasm/embed/api.gen";
import { watchShares, watchTab } from "../host";
import { settings } from "./overview";
import { goBack, route } from "./route";

/** The web page beside the panel. */
export const currentTab = signal<Tab | null>(null);

/** What the context menu or the shortcut has sent, until a composer takes it. */
export const offeredTab = signal<Tab>();

export function followTab(): void {
  const look = watchTab((tab) => {
    currentTab.value = tab;
  });
  // A blocked site's page is not offered.
  computed(() => settings.value?.blocked?.join()).subscribe(look);
  void watchShares((tab) => {
    offeredTab.value = tab;
    if (!["new", "thread"].includes(route.value.screen)) goBack();
  });
}
