import { computeAccessibleName } from "dom-accessibility-api";
import { referredTo } from "./dom";
import { isField, isNamedByContent } from "./roles";
import { isSecret } from "./secrets";
import { clip } from "./text";

export const NAME_LENGTH = 200;

const styled = (display: string) => ({ getPropertyValue: () => display }) as unknown as CSSStyleDeclaration;

/** The name of an element whose visible text is `content`. */
export function nameOf(element: Element, role: string, content: string): string {
  const labelled = element.hasAttribute("aria-label") || element.hasAttribute("aria-labelledby");
  const fromContent = isNamedByContent(role);
  // What is on the screen is quicker than the full algorithm, and leaves out what styles hide.
  if (fromContent && !labelled && /[\p{L}\p{N}]/u.test(content)) return clip(content, NAME_LENGTH);
  if (!(labelled || fromContent || isField(role) || element.matches("img, fieldset, svg, [title]"))) return "";
  return clip(accessibleName(element) || (fromContent && content.trim()) || hint(element), NAME_LENGTH);
}

function accessibleName(element: Element): string {
  // A name may take in the value of a field that it refers to or encloses.
  if (referredTo(element, "aria-labelledby").some(isSecret)) return element.getAttribute("aria-label") ?? "";
  return computeAccessibleName(element, {
    computedStyleSupportsPseudoElements: false,
    getComputedStyle: (other) => {
      if (other === element) return styled("inline");
      return isSecret(other) ? styled("none") : getComputedStyle(other);
    },
  });
}

function hint(element: Element): string {
  const label = element instanceof HTMLInputElement ? element.labels?.[0]?.textContent : "";
  const attribute = ["placeholder", "aria-placeholder", "title", "name"].find((name) => element.getAttribute(name));
  return label || (attribute && element.getAttribute(attribute)) || "";
}
