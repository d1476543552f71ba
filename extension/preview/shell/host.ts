import type { Found, FromShell, Greeting, Level, Start, ToShell } from "../protocol";

const { port1: port, port2: far } = new MessageChannel();
const waiting = new Map<number, (found: Found | undefined) => void>();
let lastId = 0;

export function connect(greeting: Greeting): Promise<Start> {
  return new Promise((started) => {
    port.onmessage = ({ data }: MessageEvent<ToShell>) => {
      if (data.type === "start") return started(data);
      waiting.get(data.id)?.(data.found);
      waiting.delete(data.id);
    };
    // location.origin is that of the URL, so no other page that frames the shell can drive it.
    parent.postMessage(greeting, location.origin, [far]);
  });
}

export function post(message: FromShell): void {
  port.postMessage(message);
}

/** A page that logs in an endless loop would otherwise flood its host. */
const linesPerSecond = 500;
const budgets = new Map<Level, { second: number; lines: number }>();

export function log(level: Level, text: string): void {
  const second = Math.floor(performance.now() / 1000);
  const last = budgets.get(level);
  const lines = last?.second === second ? last.lines + 1 : 1;
  budgets.set(level, { second, lines });
  if (lines <= linesPerSecond) post({ type: "log", level, text: text.slice(0, 4000) });
}

export function read(paths: string[]): Promise<Found | undefined> {
  return new Promise((resolve) => {
    waiting.set(++lastId, resolve);
    post({ type: "read", id: lastId, paths });
  });
}

export function isReading(): boolean {
  return waiting.size > 0;
}
