// What the rest of the panel needs of a paired host. Its code loads when it is first used.

import { AppWindow, Monitor, SquareChevronRight } from "lucide";
import { useRef } from "preact/hooks";
import type { Thread, ThreadSummary } from "../../../wasm/embed/api.gen";
import { Icon } from "../ui/icon";
import { lazy } from "../ui/lazy";
import type { MenuItem } from "../ui/menu";
import { attempt } from "../ui/notices";
import { host } from "./state";

export const HostBar = lazy(async () => (await import("./host-bar")).HostBar);
export const AgentBar = lazy(async () => (await import("./agents")).AgentBar);
export const OutOfReach = lazy(async () => (await import("./out-of-reach")).OutOfReach);

/** Whether the thread lives where this panel cannot use it now. */
export function isOutOfReach({ place, status, moving }: ThreadSummary): boolean {
  const state = host.value?.state;
  const inTouch = state === "reachable" || state === "connecting";
  // A copy is sealed for a moment in every move.
  if (status === "moved") return !(moving && inTouch);
  return place === "host" && state !== undefined && !inTouch;
}

/** Counts the times that a thread has come back within reach, so that what failed meanwhile can be drawn anew. */
export function useReturns(outOfReach: boolean): number {
  const seen = useRef({ outOfReach, returns: 0 });
  seen.current = { outOfReach, returns: seen.current.returns + Number(seen.current.outOfReach && !outOfReach) };
  return seen.current.returns;
}

export function moveItems(thread: ThreadSummary): MenuItem[] {
  if (!host.value || thread.parent || thread.moving || thread.problem || isOutOfReach(thread)) return [];
  const run = () => attempt(async () => (await import("./move-dialog")).offerMove(thread));
  if (thread.place === "host") return [{ label: "Bring back", icon: AppWindow, run }];
  return [{ label: "Run on my computer", icon: Monitor, run }];
}

export function commandItems(thread: Thread): MenuItem[] {
  if (
    !host.value ||
    host.value.state === "none" ||
    thread.place ||
    thread.parent ||
    thread.moving ||
    thread.status === "moved"
  )
    return [];
  const run = () => attempt(async () => (await import("./commands-dialog")).chooseCommands(thread.id));
  return [{ label: "Where commands run", icon: SquareChevronRight, run }];
}

/** Runs what needs a connection where the thread lives, and offers to copy one that its host lacks. */
export async function withConnection(thread: ThreadSummary, connection: string, work: () => Promise<unknown>) {
  if (thread.place !== "host") return work();
  return (await import("./copy-connection")).retryWithCopy(connection, work);
}

export function offerCopy(connection: string): Promise<void> {
  return attempt(async () => (await import("./copy-connection")).offerCopy(connection));
}

export function HostMark() {
  return (
    <span role="img" aria-label="On your computer" title="On your computer">
      <Icon of={Monitor} />
    </span>
  );
}
