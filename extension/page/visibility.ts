import { parentOf } from "./dom";

const NEVER_DRAWN = new Set(["script", "style", "noscript", "template", "head", "title", "desc", "defs", "datalist"]);
const NO_AREA = /^(rect\((0|1)px, (0|1)px, (0|1)px, (0|1)px\)|inset\((50|100)%\))$/;

/** Whether no person could see anything in the element, even by scrolling. */
export function hidesAll(element: Element, style: CSSStyleDeclaration): boolean {
  if (style.display === "none" || NEVER_DRAWN.has(element.localName)) return true;
  if (style.display === "contents") return false;
  if (style.contentVisibility === "hidden") return true;
  // A see-through field usually lies over a drawing of itself, and a running animation may be a fade-in.
  if (Number(style.opacity) < 0.05 && !element.matches("input, select") && element.getAnimations().length === 0) {
    if (!appearsOnScroll(element, style)) return true;
  }
  const position = style.position;
  const floats = position === "absolute" || position === "fixed";
  if ((floats && NO_AREA.test(style.clip)) || NO_AREA.test(style.clipPath)) return true;
  const transformed = style.transform !== "none";
  if (
    (style.overflow !== "visible" || style.transform.startsWith("matrix(0, 0, 0, 0")) &&
    isCollapsed(element) &&
    !holdsFixed(element, FIXED_DEPTH)
  )
    return true;
  const displaced = position !== "static" || transformed || style.marginLeft.startsWith("-");
  return displaced && isOutOfReach(element, position === "fixed");
}

/** For a box that cuts off what overflows it, tells which of its children are wholly cut off. */
export function cutOffBy(element: Element, style: CSSStyleDeclaration): ((child: Element) => boolean) | undefined {
  if (!/^(hidden|clip)$/.test(style.overflow) || element === document.body) return undefined;
  const box = element.getBoundingClientRect();
  return (child) => {
    const { top, bottom, left, right, width, height } = child.getBoundingClientRect();
    const outside = top >= box.bottom || bottom <= box.top || left >= box.right || right <= box.left;
    if (!outside || width * height === 0) return false;
    const { position } = getComputedStyle(child);
    return position !== "fixed" && (position !== "absolute" || style.position !== "static");
  };
}

/** Many pages fade a section in, from a little to one side, once it is scrolled to. */
function appearsOnScroll(element: Element, { transform, position, pointerEvents }: CSSStyleDeclaration): boolean {
  const inFlow = position === "static" || position === "relative";
  const waits = transform !== "none" && (pointerEvents !== "none" || element.hasAttribute("data-aos"));
  return inFlow && waits && element.getBoundingClientRect().top >= innerHeight;
}

const FIXED_DEPTH = 3;

/** A box of no size cuts off nothing that is fixed to the viewport. */
function holdsFixed(element: Element, depth: number): boolean {
  return [...element.children]
    .slice(0, 10)
    .some((child) => getComputedStyle(child).position === "fixed" || (depth > 1 && holdsFixed(child, depth - 1)));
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

/** Whether the element's own text is unseen. Its children may undo that. */
export function hidesText(element: Element, style: CSSStyleDeclaration): boolean {
  return (
    style.visibility !== "visible" ||
    Number.parseFloat(style.fontSize) < 2 ||
    Number.parseFloat(style.textIndent) < -900 ||
    (/^rgba\(.*, 0(\.0[0-4]\d*)?\)$/.test(style.color) && style.backgroundClip !== "text") ||
    (style.color === backdropOf(element) && style.textShadow === "none")
  );
}

const backdrops = new Map<Element, string>();

/** The plain colour behind an element, or "" where a picture or another box may be there. */
function backdropOf(element: Element | null): string {
  if (!element)
    return self === top && !getComputedStyle(document.documentElement).colorScheme.includes("dark")
      ? "rgb(255, 255, 255)"
      : "";
  let colour = backdrops.get(element);
  if (colour === undefined) {
    const { backgroundImage, backgroundColor, position, display, marginTop, transform } = getComputedStyle(element);
    const mayOverlap = position !== "static" || display === "grid" || marginTop.startsWith("-") || transform !== "none";
    if (backgroundImage !== "none" || !(element instanceof HTMLElement)) colour = "";
    else if (backgroundColor !== "rgba(0, 0, 0, 0)") colour = mayOverlap ? "" : backgroundColor;
    else colour = mayOverlap ? "" : backdropOf(parentOf(element));
    // The colours hold only until the page's scripts next run.
    if (backdrops.size === 0) queueMicrotask(() => backdrops.clear());
    backdrops.set(element, colour);
  }
  return colour;
}

export function isDrawn(element: Element): boolean {
  const style = getComputedStyle(element);
  return element.checkVisibility({ checkVisibilityCSS: true }) && !hidesAll(element, style);
}
