import { limits } from "./api.gen";
import { BobbinError } from "./rpc";

/**
 * Refuses what JSON.stringify would change, choke on or take too long over. It runs before
 * a value is copied anywhere, because a deep one overflows the stack of whoever reads it.
 */
export function checkJSON(root: unknown): void {
  const ancestors = new Set<object>();
  let leastBytes = 0;

  function visit(value: unknown): void {
    leastBytes += typeof value === "string" ? value.length + 2 : 1;
    if (leastBytes > limits.lineBytes) throw tooLarge();
    if (value === null || typeof value === "string" || typeof value === "boolean" || Number.isFinite(value)) return;
    if (typeof value !== "object") throw notJSON(typeof value === "number" ? String(value) : typeof value);
    if (ancestors.has(value)) throw notJSON("a cycle");
    if (ancestors.add(value).size > limits.jsonDepth) {
      throw new BobbinError("limit", `The JSON nests deeper than ${limits.jsonDepth} levels. Send something flatter.`);
    }
    for (const member of membersOf(value)) visit(member);
    ancestors.delete(value);
  }

  visit(root);
}

function membersOf(value: object): Iterable<unknown> {
  if (Array.isArray(value)) return value;
  const type = Object.prototype.toString.call(value).slice("[object ".length, -1);
  if (type !== "Object") throw notJSON(type);
  return Object.entries(value).flatMap((entry) => (entry[1] === undefined ? [] : entry));
}

export function encodeJSON(value: unknown): Uint8Array {
  checkJSON(value);
  const bytes = new TextEncoder().encode(JSON.stringify(value));
  if (bytes.length > limits.lineBytes) throw tooLarge();
  return bytes;
}

export function decodeJSON<T>(bytes: Uint8Array): T {
  return JSON.parse(new TextDecoder().decode(bytes));
}

function notJSON(what: string): BobbinError {
  return new BobbinError("invalid", `JSON cannot hold this value: ${what}. Send plain data, with bytes as base64.`);
}

function tooLarge(): BobbinError {
  return new BobbinError(
    "limit",
    `The request is longer than ${limits.lineBytes >> 20} MiB. Send large content in ranges, with transfers.write.`,
  );
}
