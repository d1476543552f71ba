// The paired host, and the moves that are under way.

import { signal } from "@preact/signals";
import type { ApiEvent, Host, MoveProgress } from "../../../wasm/embed/api.gen";
import { inExtension } from "../host";
import { engine } from "../state/engine";
import { Mirror } from "../state/mirror";

/** Undefined until the engine has answered, and in the host's own web app. */
export const host = signal<Host>();

const mirror = new Mirror<ApiEvent>({
  async read() {
    const paired = await engine.call("hosts.get", {});
    return () => {
      host.value = paired;
    };
  },
  apply(event) {
    if (event.host) host.value = event.host;
    if (event.move && host.value) host.value = { ...host.value, moves: withMove(host.value.moves, event.move) };
  },
  // The overview reports an engine that does not answer.
  fail() {},
});

export function followHost(): void {
  if (!inExtension) return;
  engine.onEvent((event) => mirror.push(event));
  engine.onReset(() => mirror.refresh());
  void mirror.refresh();
}

export function moveOf(thread: string): MoveProgress | undefined {
  return host.value?.moves.find((move) => move.thread === thread);
}

function withMove(moves: MoveProgress[], move: MoveProgress): MoveProgress[] {
  const others = moves.filter(({ thread }) => thread !== move.thread);
  return move.step === "done" || move.step === "rolledBack" ? others : [...others, move];
}
