// The references that a page's scripts make as they run.

import { loaders, loading, restyle, rewriteHandlers, rewritten } from "./markup";
import { mapNewModules } from "./modules";

interface Wanted {
  value: string;
  set: Promise<void>;
}

const { setAttribute } = Element.prototype;
/** What the page last gave each attribute, where that is a workspace file. */
const wanted = new WeakMap<Element, Map<string, Wanted>>();

/** Takes over setting an attribute, if its value names a workspace file. */
function defer(element: Element, name: string, value: string): boolean {
  const address = rewritten(element, name, value);
  wanted.get(element)?.delete(name);
  if (!address) return false;
  const mine: Wanted = {
    value,
    set: address.then((url) => {
      mapNewModules();
      if (wanted.get(element)?.get(name) === mine) setAttribute.call(element, name, url);
    }),
  };
  wanted.set(element, (wanted.get(element) ?? new Map()).set(name, mine));
  return true;
}

function adopt(element: Element): void {
  for (const { name, value } of [...element.attributes]) {
    if (rewritten(element, name, value) && defer(element, name, value)) element.removeAttribute(name);
  }
  void restyle(element);
}

const observer = new MutationObserver((changes) => {
  for (const { type, target, addedNodes } of changes) {
    if (target instanceof Element && (type === "attributes" || target.localName === "style")) adopt(target);
    for (const node of addedNodes) {
      if (!(node instanceof Element)) continue;
      for (const element of [node, ...node.querySelectorAll(loading)]) adopt(element);
      for (const element of [node, ...node.querySelectorAll("[onclick*=location]")]) void rewriteHandlers(element);
    }
  }
});

function observe(root: Node): void {
  observer.observe(root, { subtree: true, childList: true, attributeFilter: ["style", "href", "xlink:href"] });
}

function interceptProperty(tag: string, name: string): void {
  const prototype = Object.getPrototypeOf(document.createElement(tag));
  const native = [prototype, HTMLMediaElement.prototype]
    .map((owner) => Object.getOwnPropertyDescriptor(owner, name))
    .find(Boolean);
  if (!native) return;
  Object.defineProperty(prototype, name, {
    ...native,
    get(this: Element) {
      const value = wanted.get(this)?.get(name)?.value;
      if (value === undefined) return native.get?.call(this);
      return name === "srcset" ? value : new URL(value, location.href).href;
    },
    set(this: Element, value: unknown) {
      if (!defer(this, name, String(value))) native.set?.call(this, value);
    },
  });
}

/** Makes a method such as play() wait until the element has its file. */
function afterSource<Owner extends Element>(owner: Owner, method: keyof Owner): void {
  const native = owner[method] as (this: Owner) => Promise<void>;
  Reflect.set(owner, method, function (this: Owner) {
    const set = wanted.get(this)?.get("src")?.set;
    return set ? set.then(() => native.call(this)) : native.call(this);
  });
}

export function followChanges(): void {
  observe(document);
  for (const [tag, names] of Object.entries(loaders)) {
    for (const name of names) if (!names.includes("xlink:href")) interceptProperty(tag, name);
  }
  Element.prototype.setAttribute = function (name, value) {
    if (!defer(this, name, String(value))) setAttribute.call(this, name, value);
  };
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (options) {
    const root = attachShadow.call(this, options);
    observe(root);
    return root;
  };
  afterSource(HTMLMediaElement.prototype, "play");
  afterSource(HTMLImageElement.prototype, "decode");
  window.Audio = new Proxy(Audio, {
    construct: (_native, [src]) => Object.assign(document.createElement("audio"), { preload: "auto" }, src && { src }),
  });
}
