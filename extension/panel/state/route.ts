import { signal } from "@preact/signals";
import { recall, remember } from "./local";

const screens = [
  "new",
  "threads",
  "settings",
  "storage",
  "spend",
  "instructions",
  "packs",
  "servers",
  "grants",
  "scripts",
  "sites",
] as const;

export type Route =
  | { screen: (typeof screens)[number] }
  | { screen: "thread"; thread: string; message?: number }
  | { screen: "preview"; thread: string; path: string }
  | { screen: "script"; script: string }
  | { screen: "terminal"; thread: string }
  | { screen: "folder"; thread: string }
  | { screen: "files"; thread: string; path?: string }
  | { screen: "changes"; thread: string; message: number; path?: string };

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

export function openFile(thread: string, path: string): void {
  go({ screen: "files", thread, path });
}

export function goBack(): void {
  go(place);
}

/** Makes sure that nothing leads back to a thread that is gone. */
export function leaveThread(thread: string): void {
  if (place.screen !== "thread" || place.thread !== thread) return;
  setPlace({ screen: "new" });
  if ("thread" in route.value) goBack();
}

export function hrefOf(to: Route): string {
  const path = "path" in to && to.path ? `?${new URLSearchParams({ path: to.path })}` : "";
  if (to.screen === "files" || to.screen === "preview") return `#/${to.screen}/${to.thread}${path}`;
  if (to.screen === "script") return `#/script/${to.script}`;
  if (to.screen === "terminal") return `#/terminal/${to.thread}`;
  if (to.screen === "folder") return `#/folder/${to.thread}`;
  if (to.screen === "changes") return `#/changes/${to.thread}/${to.message}${path}`;
  if (to.screen !== "thread") return `#/${to.screen}`;
  return `#/thread/${to.thread}${to.message ? `/${to.message}` : ""}`;
}

function arrive(to: Route): void {
  if (to.screen === "new") setPlace(to);
  if ("thread" in to) setPlace({ screen: "thread", thread: to.thread });
  route.value = to;
}

function setPlace(to: Route): void {
  place = to;
  remember(placeKey, to);
}

function parse(hash: string): Route | undefined {
  const [address = "", query] = hash.split("?");
  const [, screen, thread, message] = address.split("/");
  const path = new URLSearchParams(query).get("path") ?? undefined;
  if (screen === "script" && thread) return { screen, script: thread };
  if (screen === "terminal" && thread) return { screen, thread };
  if (screen === "folder" && thread) return { screen, thread };
  if (screen === "files" && thread) return { screen, thread, path };
  if (screen === "preview" && thread && path) return { screen, thread, path };
  if (screen === "changes" && thread && Number(message)) return { screen, thread, message: Number(message), path };
  if (screen === "thread" && thread) {
    return Number(message) ? { screen, thread, message: Number(message) } : { screen, thread };
  }
  const known = screens.find((name) => name === screen);
  return known && { screen: known };
}
