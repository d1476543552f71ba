// Small things that belong to this browser's panel and not to the engine.

export function recall<T>(key: string): T | undefined {
  return JSON.parse(localStorage.getItem(key) ?? "null") ?? undefined;
}

/** Stores a value, or removes it if undefined. Returns false if there was no room. */
export function remember(key: string, value: unknown): boolean {
  try {
    if (value === undefined) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
