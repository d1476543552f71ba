import { signal } from "@preact/signals";
import { recall, remember } from "./local";

const screens = ["new", "threads", "settings", "storage", "spend", "instructions", "sites"] as const;

export type Route = { screen: (typeof screens)[number] } | { screen: "thread"; thread: string; message?: number };

const placeKey = "place";

/** The thread, or the new one, that the user was last in. A reopened panel starts there. */
let place = recall<Route>(placeKey) ?? { screen: "new" };

export const route = signal<Route>(parse(location.hash) ?? place);

const wideQuery = matchMedia("(min-width: 760px)");

/** Whether there is room for the list beside a thread. */
export const wide = signal(wideQuery.matches);

wideQuery.addEventListener("change", () => {
  wide.value = wideQuery.matches;
});
addEventListener("hashchange", () => arrive(parse(location.hash) ?? place));

export function go(to: Route): void {
  history.pushState(null, "", hrefOf(to));
  arrive(to);
}

export function goToThread(thread: string): void {
  go({ screen: "thread", thread });
}

export function goBack(): void {
  go(place);
}

/** Makes sure that nothing leads back to a thread that is gone. */
export function leaveThread(thread: string): void {
  if (place.screen !== "thread" || place.thread !== thread) return;
  setPlace({ screen: "new" });
  if (route.value.screen === "thread") goBack();
}

export function hrefOf(to: Route): string {
  if (to.screen !== "thread") return `#/${to.screen}`;
  return `#/thread/${to.thread}${to.message ? `/${to.message}` : ""}`;
}

function arrive(to: Route): void {
  if (to.screen === "new") setPlace(to);
  if (to.screen === "thread") setPlace({ screen: "thread", thread: to.thread });
  route.value = to;
}

function setPlace(to: Route): void {
  place = to;
  remember(placeKey, to);
}

function parse(hash: string): Route | undefined {
  const [, screen, thread, message] = hash.split("/");
  if (screen === "thread" && thread) {
    return Number(message) ? { screen, thread, message: Number(message) } : { screen, thread };
  }
  const known = screens.find((name) => name === screen);
  return known && { screen: known };
}
