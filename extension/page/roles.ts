import { getRole } from "dom-accessibility-api";

const words = (list: string) => new Set(list.split(" "));

/** Controls that are named by the text inside them. */
const PRESSED = words("button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem");
/** Controls whose content is their value. */
const FIELDS = words("textbox searchbox combobox spinbutton slider");
/** Structure that is worth a line. */
const STRUCTURE = words(
  "alert alertdialog article banner complementary contentinfo dialog form grid group heading img list listbox " +
    "listitem main menu menubar navigation progressbar radiogroup region row search status table tablist " +
    "tabpanel toolbar tree treegrid cell gridcell columnheader rowheader",
);
const ROLELESS_TAGS = words("div span p b i em strong code pre br small sup sub dd dt label");
const HANDLED = `[onclick], [onmousedown], [ondblclick], [ondrop], [ondragover], [draggable=true], [aria-dropeffect],
  [ng-click], [data-action*="click"], [jsaction*="click"], [hx-get], [hx-post]`;
const OWN_ROLES: Record<string, string> = { summary: "button", iframe: "frame", frame: "frame", canvas: "canvas" };
const INPUT_ROLES: Record<string, string> = { file: "button", color: "button" };

export const isControl = (role: string) => PRESSED.has(role) || FIELDS.has(role);
export const isField = (role: string) => FIELDS.has(role);
export const isNamedByContent = (role: string) => PRESSED.has(role) || role === "heading" || role === "clickable";
export const isCell = (role: string) => /^(cell|gridcell|columnheader|rowheader)$/.test(role);

export function isEditor(element: Element): element is HTMLElement {
  if (!element.hasAttribute("contenteditable") || !(element instanceof HTMLElement)) return false;
  return element.isContentEditable && !element.parentElement?.isContentEditable;
}

/** The role that the outline gives an element, or "" if it has none to speak of. */
export function roleOf(element: Element): string {
  const tag = element.localName;
  const stated = element.hasAttribute("role");
  const role = (stated || !ROLELESS_TAGS.has(tag) ? getRole(element) : null) ?? "";
  if (isControl(role)) return role;
  if (element instanceof HTMLInputElement) return INPUT_ROLES[element.type] ?? "textbox";
  if (tag === "select") return "combobox";
  if (isEditor(element)) return "textbox";
  if (Object.hasOwn(OWN_ROLES, tag)) return OWN_ROLES[tag] ?? "";
  return STRUCTURE.has(role) ? role : "";
}

/** Whether an element with no control's role still invites a click. */
export function looksClickable(element: Element, startsPointer: boolean): boolean {
  if (element === document.body || (element instanceof HTMLLabelElement && element.control)) return false;
  return startsPointer || (element.hasAttributes() && element.matches(HANDLED));
}

export function isTabStop(element: Element): boolean {
  return Number(element.getAttribute("tabindex") ?? -1) >= 0;
}

export function scrolls(element: Element, style: CSSStyleDeclaration): boolean {
  if (element === document.body || element === document.documentElement || !/auto|scroll/.test(style.overflow))
    return false;
  return element.scrollHeight > element.clientHeight + 1 || element.scrollWidth > element.clientWidth + 1;
}
