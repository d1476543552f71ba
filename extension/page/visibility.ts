const NEVER_DRAWN = new Set(["script", "style", "noscript", "template", "head", "title", "desc", "defs", "datalist"]);
const NO_AREA = /^(rect\((0|1)px, (0|1)px, (0|1)px, (0|1)px\)|inset\((50|100)%\))$/;

/** Whether no person could see anything in the element, even by scrolling. */
export function hidesAll(element: Element, style: CSSStyleDeclaration): boolean {
  if (style.display === "none" || NEVER_DRAWN.has(element.localName)) return true;
  if (style.display === "contents") return false;
  if (style.contentVisibility === "hidden") return true;
  // A see-through field usually lies over a drawing of itself, and a running animation may be a fade-in.
  if (style.opacity === "0" && !element.matches("input, select") && element.getAnimations().length === 0) return true;
  const position = style.position;
  const floats = position === "absolute" || position === "fixed";
  if ((floats && NO_AREA.test(style.clip)) || NO_AREA.test(style.clipPath)) return true;
  if (style.overflow !== "visible" && isCollapsed(element)) return true;
  return position !== "static" && isOutOfReach(element, position === "fixed");
}

function isCollapsed(element: Element): boolean {
  if (element === document.body || element === document.documentElement) return false;
  const { width, height } = element.getBoundingClientRect();
  return width <= 1 || height <= 1;
}

/** A page cannot scroll to before its start, and a fixed box does not scroll at all. */
function isOutOfReach(element: Element, fixed: boolean): boolean {
  const box = element.getBoundingClientRect();
  // An empty box may only anchor children that are placed elsewhere.
  if (box.width === 0 || box.height === 0) return false;
  if (fixed) return box.right <= 0 || box.bottom <= 0 || box.left >= innerWidth || box.top >= innerHeight;
  if (box.right > 0 && box.bottom > 0) return false;
  let { right, bottom } = box;
  for (let above = parentOf(element); above; above = parentOf(above)) {
    right += above.scrollLeft;
    bottom += above.scrollTop;
  }
  return bottom <= 0 || (right <= 0 && getComputedStyle(document.documentElement).direction === "ltr");
}

function parentOf(element: Element): Element | null {
  const parent = element.assignedSlot ?? element.parentNode;
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

/** Whether the element's own text is unseen. Its children may undo that. */
export function hidesText(style: CSSStyleDeclaration): boolean {
  return (
    style.visibility !== "visible" ||
    Number.parseFloat(style.fontSize) < 2 ||
    Number.parseFloat(style.textIndent) < -900 ||
    (/^rgba\(.*, 0\)$/.test(style.color) && style.backgroundClip !== "text")
  );
}

export function isDrawn(element: Element): boolean {
  const style = getComputedStyle(element);
  return element.checkVisibility({ visibilityProperty: true }) && !hidesAll(element, style);
}
