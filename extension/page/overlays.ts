import { elementAt, parentOf } from "./dom";

const ACROSS = [0.05, 0.5, 0.95];
const LAST_CHILDREN = 30;
const DOWN = [0.03, 0.3, 0.5, 0.7, 0.9, 0.97];

/** The banners, dialogs and menus that float over the viewport. Pages often keep them at their very end. */
export function overlays(): Element[] {
  const found = new Set<Element>();
  const visited = new Set<Element>();
  for (const [x, y] of ACROSS.flatMap((across) =>
    DOWN.map((down) => [across * innerWidth, down * innerHeight] as const),
  )) {
    for (let element = elementAt(x, y); element && !visited.has(element); element = parentOf(element)) {
      visited.add(element);
      if (element !== document.body && getComputedStyle(element).position === "fixed") found.add(element);
    }
  }
  // A small one can slip between those points, but it is rarely deep in the page.
  for (const element of [...(document.body?.children ?? [])].slice(-LAST_CHILDREN)) {
    if (getComputedStyle(element).position === "fixed") found.add(element);
  }
  for (const dialog of document.querySelectorAll(":modal, :popover-open, [role=dialog], [role=alertdialog]")) {
    if (dialog.checkVisibility({ checkVisibilityCSS: true, checkOpacity: true })) found.add(dialog);
  }
  const all = [...found];
  return all.filter((inner) => !all.some((outer) => outer !== inner && outer.contains(inner)));
}
