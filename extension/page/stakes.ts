// Judges what an action could do beyond the page, which decides whether Auto asks first.
import type { GrantKind } from "../../wasm/embed/api.gen";
import { addressOf } from "./line";
import { isField } from "./roles";
import { isSecret } from "./secrets";
import { type Item, itemOf } from "./snapshot";
import { isToggle } from "./states";
import { clip } from "./text";
import { says } from "./words";

export interface Stakes {
  /** Absent for an action that only looks around. */
  risk?: GrantKind | undefined;
  /** Where a form goes, and what it holds. */
  form?: { action: string; fields: string };
}

/** These open, choose or move about within the page. */
const BROWSES = `summary, [role=tab], [role=option], [role=treeitem], [role=radio], [role=checkbox], [aria-expanded],
  [aria-haspopup]:not([aria-haspopup=false]), [popovertarget], [aria-sort], [aria-sort] *, [rel=next], [rel=prev]`;
/** Frameworks turn such a link or control into a request that changes something. */
const WRITES = "[data-method], [data-turbo-method], [data-confirm], [hx-post], [hx-put], [hx-patch], [hx-delete]";
const PERSONAL = "textarea:not([role=combobox]), [type=password], [type=email], [type=tel], [type=file]";
const QUERY_NAME = /^(q|s|k|query|search|keywords?|term|wd|search_?(query|term|text))$/i;
const LONGEST_LINK_VERB = 30;
const FIELDS_SHOWN = 30;

function riskIn(words: string): GrantKind | undefined {
  return (["buy", "delete", "submit"] as const).find((sense) => says(words, sense));
}

const hints = (element: Element) =>
  ["id", "name", "title", "class", "data-action", "data-testid"]
    .map((name) => element.getAttribute(name) ?? "")
    .join(" ");

export function stakesOfClick({ element, name, role }: Item): Stakes {
  const { form, type } = element as Partial<HTMLInputElement>;
  if (form && (type === "submit" || type === "image")) return stakesOfForm(form, name, element);
  if (element.closest(WRITES)) return { risk: riskIn(`${name} ${element.getAttribute("data-method")}`) ?? "submit" };
  if (isField(role) || isToggle(element)) return { risk: sendsOnChange(element) };
  const link = element.closest("a[href]");
  const address = link && !/^#?$/.test(link.getAttribute("href") ?? "") && addressOf(link);
  if (address) {
    // A headline may speak of buying, and a link to a form does not send it.
    const { pathname, search } = new URL(address);
    const worded = name.length <= LONGEST_LINK_VERB ? riskIn(name) : undefined;
    return { risk: worded ?? (search && says(pathname + search, "delete") ? "delete" : undefined) };
  }
  const opens = element.matches("summary, [role=tab], [aria-expanded]");
  const worded = opens ? undefined : riskIn(name);
  if (worded) return { risk: worded };
  const paging = /^\d{1,4}$/.test(name) && element.closest("nav, [role=navigation]");
  const searches = says(name, "search") && name.length <= LONGEST_LINK_VERB;
  if (element.matches(BROWSES) || paging || searches || says(name, "harmless")) return {};
  return { risk: riskIn(hints(element)) ?? "other" };
}

export function stakesOfChoice({ element }: Item, option: string): Stakes {
  const worded = option.length <= LONGEST_LINK_VERB && says(option, "delete");
  return { risk: worded ? "delete" : sendsOnChange(element) };
}

function sendsOnChange(element: Element): GrantKind | undefined {
  const { form } = element as Partial<HTMLInputElement>;
  const submits = /submit/i.test(`${element.getAttribute("onchange")} ${element.getAttribute("onclick")}`);
  if (element.matches(WRITES) || (submits && form && !isSearch(form, ""))) return "submit";
  return element.role === "switch" ? "other" : undefined;
}

/** What Enter in a field could do. */
export function stakesOfEnter({ element, name }: Item): Stakes {
  const { form } = element as Partial<HTMLInputElement>;
  if (!form) return isSearchField(element, name) ? {} : { risk: "submit" };
  const button = fieldsOf(form).find((field) => field.type === "submit" || field.type === "image");
  return stakesOfForm(form, (button && itemOf(button)?.name) ?? "", button, element);
}

// A field named "elements" or "action" hides the form's own property.
function fieldsOf(form: HTMLFormElement): HTMLInputElement[] {
  return [...Reflect.get(HTMLFormElement.prototype, "elements", form)] as HTMLInputElement[];
}

function stakesOfForm(form: HTMLFormElement, buttonName: string, button?: Element, typedIn?: Element): Stakes {
  const written = button?.getAttribute("formaction") ?? form.getAttribute("action") ?? "";
  const action = URL.parse(written, document.baseURI)?.href ?? location.href;
  const fields = fieldsOf(form).filter((field) => field !== typedIn);
  const pays = fields.some((field) => /^cc-/.test(field.autocomplete ?? ""));
  const worded = riskIn(buttonName);
  // A search box's own button is often named just "Submit".
  const plain = !worded || (worded === "submit" && !/\s/.test(buttonName) && fields.filter(isEntry).length <= 1);
  const searches = plain && isSearch(form, buttonName) && !button?.hasAttribute("formmethod");
  const shown = fields.flatMap(describeField).slice(0, FIELDS_SHOWN).join("\n");
  return { risk: pays ? "buy" : searches ? undefined : (worded ?? "submit"), form: { action, fields: shown } };
}

function isEntry(field: Element): boolean {
  return !field.matches("button, fieldset, [type=hidden], [type=submit], [type=image], [type=reset]");
}

function describeField(field: HTMLInputElement): string[] {
  const item = field.matches("button, fieldset, [type=submit], [type=button]") ? undefined : itemOf(field);
  if (!item) return [];
  const chosen = field instanceof HTMLSelectElement && [...field.selectedOptions].map(({ label }) => label).join(", ");
  const value = isToggle(field as Element)
    ? field.checked && "yes"
    : field.value && (isSecret(field as Element) ? "••••••" : chosen || field.value);
  return value ? [`${item.name || item.role}: ${clip(value, 500)}`] : [];
}

function isSearchField(field: Element, name: string): boolean {
  const marked = field.matches("[type=search], [role=searchbox], [enterkeyhint=search]");
  const named = QUERY_NAME.test(field.getAttribute("name") ?? "") || says(name, "search");
  return marked || named || field.closest("search, [role=search]") !== null;
}

function isSearch(form: HTMLFormElement, buttonName: string): boolean {
  const fields = fieldsOf(form).filter(isEntry);
  if (fields.length === 0 || fields.some((field) => field.matches(PERSONAL) && !QUERY_NAME.test(field.name)))
    return false;
  if (form.closest("search, [role=search]") || (says(buttonName, "search") && !riskIn(buttonName))) return true;
  // A page that is one big form may hold a search box beside much else.
  if (form.getAttribute("method")?.toLowerCase() === "post") {
    return fields.length === 1 && fields.every((field) => field.type === "search");
  }
  // A form with no address of its own is sent by a script, to do anything at all.
  const asksServer = /^(?!javascript:|#|$)/i.test(form.getAttribute("action") ?? "");
  const texts = fields.filter((field) => /^(text|search)/.test(field.type));
  const allSearch = texts.every((field) => isSearchField(field, itemOf(field)?.name ?? ""));
  return allSearch && (asksServer || (texts.length > 0 && texts.length === fields.length));
}
