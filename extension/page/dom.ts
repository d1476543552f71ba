// The page as it is drawn: through shadow roots, open or closed, and their slots.

// https://dom.spec.whatwg.org/#valid-shadow-host-name
const SHADOW_HOSTS = new Set(
  "article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span".split(" "),
);

export function shadowOf(element: Element): ShadowRoot | null {
  const tag = element.localName;
  if (!(SHADOW_HOSTS.has(tag) || tag.includes("-")) || !(element instanceof HTMLElement)) return null;
  return element.shadowRoot ?? chrome.dom.openOrClosedShadowRoot(element) ?? null;
}

export function drawnChildren(element: Element, shadow = shadowOf(element)): Node[] {
  if (element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length > 0) return assigned;
  }
  if (element instanceof HTMLDetailsElement && !element.open) {
    const summary = element.querySelector(":scope > summary");
    return summary ? [summary] : [];
  }
  const children: Node[] = [];
  for (let child = (shadow ?? element).firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/** The elements below `ancestor` that lead down to `element`, or null if it is not drawn inside it. */
export function pathDown(ancestor: Element, element: Element): Element[] | null {
  if (ancestor === element) return [];
  const climbed: Element[] = [];
  for (let at: Element | null = element; at; at = parentOf(at)) {
    if (at === ancestor) return climbed.reverse();
    climbed.push(at);
  }
  // A closed shadow root does not tell an element which slot it is in, so that way is only found from above.
  return ancestor.getRootNode() instanceof ShadowRoot ? searchDown(ancestor, element) : null;
}

function searchDown(ancestor: Element, element: Element): Element[] | null {
  if (ancestor === element) return [];
  for (const child of drawnChildren(ancestor)) {
    if (!(child instanceof Element)) continue;
    const path = searchDown(child, element);
    if (path) return [child, ...path];
  }
  return null;
}

export function parentOf(element: Element): Element | null {
  const parent = element.assignedSlot ?? element.parentNode;
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

/** The elements whose ids an attribute lists. */
export function referredTo(element: Element, attribute: string): Element[] {
  const root = element.getRootNode() as Partial<NonElementParentNode>;
  return (element.getAttribute(attribute)?.split(/\s+/) ?? []).flatMap((id) => root.getElementById?.(id) ?? []);
}

export function allElements(root: Document | ShadowRoot, onShadow?: (shadow: ShadowRoot) => void): Element[] {
  return [...root.querySelectorAll("*")].flatMap((element) => {
    const shadow = shadowOf(element);
    if (shadow) onShadow?.(shadow);
    return shadow ? [element, ...allElements(shadow, onShadow)] : [element];
  });
}

export function elementAt(x: number, y: number): Element | null {
  let element = document.elementFromPoint(x, y);
  while (element) {
    const shadow = shadowOf(element);
    if (!shadow) break;
    const top = shadow.elementFromPoint(x, y);
    // Over slotted text, the top element is the host again.
    const inner = top === element ? shadow.elementsFromPoint(x, y).find((e) => e.getRootNode() === shadow) : top;
    if (inner?.getRootNode() !== shadow) break;
    element = inner;
  }
  return element;
}

export function focusedElement(): Element | null {
  let element = document.activeElement;
  for (let inner = element; inner; inner = shadowOf(inner)?.activeElement ?? null) element = inner;
  return element;
}
