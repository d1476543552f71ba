/** A smaller body is not worth it. */
const leastBytes = 256 << 10;
const weight = 4;
const mostBytes = 192 << 20;

const ballast: ArrayBuffer[] = [];
let total = 0;

/**
 * Chromium frees its copy of a request's body only in a full collection, and does not count that copy toward one,
 * so a long upload would stay in memory whole. Buffers that live a while do count, and take no memory if untouched.
 */
export function weighBody(bytes: number): void {
  if (bytes < leastBytes) return;
  const added = new ArrayBuffer(Math.min(weight * bytes, mostBytes));
  ballast.push(added);
  for (total += added.byteLength; total > mostBytes; ) total -= ballast.shift()?.byteLength ?? total;
}
