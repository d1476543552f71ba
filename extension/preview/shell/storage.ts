// An opaque origin has no storage. The host keeps these stand-ins from one load to the next.

import type { Stored } from "../protocol";
import { post } from "./host";

const mostCharacters = 3 << 20;

export function provideStorage(stored: Stored): void {
  const areas = {
    localStorage: new Map(Object.entries(stored.localStorage)),
    sessionStorage: new Map(Object.entries(stored.sessionStorage)),
    cookie: new Map(Object.entries(stored.cookie)),
  };
  let due = false;
  const changed = () => {
    if (due) return;
    due = true;
    queueMicrotask(() => {
      due = false;
      const entries = Object.entries(areas).map(([name, items]) => [name, Object.fromEntries(items)]);
      post({ type: "stored", stored: Object.fromEntries(entries) });
    });
  };
  for (const name of ["localStorage", "sessionStorage"] as const) {
    Object.defineProperty(window, name, { value: storageOver(areas[name], changed), configurable: true });
  }
  const jar = storageOver(areas.cookie, changed);
  Object.defineProperty(document, "cookie", {
    configurable: true,
    get: () => [...areas.cookie].map((pair) => pair.join("=")).join("; "),
    set(text: string) {
      const [, name = "", value = ""] = /^\s*([^=;]*?)\s*=\s*([^;]*)/.exec(text) ?? [];
      const expires = Date.parse(/;\s*expires=([^;]*)/i.exec(text)?.[1] ?? "");
      if (/;\s*max-age=(?:0|-\d+)\s*(?:;|$)/i.test(text) || expires < Date.now()) jar.removeItem(name);
      else if (name) jar.setItem(name, value);
    },
  });
}

function storageOver(items: Map<string, string>, changed: () => void): Storage {
  const sizeOf = (key: string) => (items.has(key) ? key.length + (items.get(key)?.length ?? 0) : 0);
  let size = [...items.keys()].reduce((sum, key) => sum + sizeOf(key), 0);
  const methods = {
    get length() {
      return items.size;
    },
    key: (index: number) => [...items.keys()][index] ?? null,
    getItem: (key: unknown) => items.get(String(key)) ?? null,
    setItem(key: unknown, value: unknown) {
      const [name, text] = [String(key), String(value)];
      const grown = size - sizeOf(name) + name.length + text.length;
      if (grown > mostCharacters) throw new DOMException("The preview's storage is full.", "QuotaExceededError");
      size = grown;
      items.set(name, text);
      changed();
    },
    removeItem(key: unknown) {
      size -= sizeOf(String(key));
      items.delete(String(key));
      changed();
    },
    clear() {
      size = 0;
      items.clear();
      changed();
    },
  };
  return new Proxy(Object.create(methods), {
    get: (target, key) => (key in target ? target[key] : items.get(key as string)),
    has: (target, key) => key in target || items.has(key as string),
    ownKeys: () => [...items.keys()],
    getOwnPropertyDescriptor: (_target, key) =>
      items.has(key as string)
        ? { value: items.get(key as string), enumerable: true, configurable: true, writable: true }
        : undefined,
    set(_target, key, value) {
      methods.setItem(key, value);
      return true;
    },
    deleteProperty(_target, key) {
      methods.removeItem(key);
      return true;
    },
  });
}
