// A field stays secret once it has been, so that "Show password" does not show it to the model.
const seen = new WeakSet<Element>();

export function isSecret(element: Element): boolean {
  if (!(element instanceof HTMLInputElement)) return false;
  if (
    element.type === "password" ||
    /-password\b/.test(element.autocomplete) ||
    /^(disc|circle|square)$/.test(getComputedStyle(element).getPropertyValue("-webkit-text-security"))
  ) {
    seen.add(element);
  }
  return seen.has(element);
}

/** The page's address, which holds the password after a form was sent with GET. */
export function withoutPasswords(address: string): string {
  return address.replace(/([?&#][^=&#]*(?:passw(?:or)?d|pwd|\bpass\b)[^=&#]*=)[^&#]+/gi, "$1…");
}
