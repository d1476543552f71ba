import { contentOf, type Item } from "./snapshot";

const SURROUNDINGS = new Set(["navigation", "banner", "contentinfo", "complementary", "search"]);
/** The least share of a page's text that can pass for its content. */
const LEAST_SHARE = 0.25;
const SHORT_PAGE = 1500;

/** A page's own content, without menus, sidebars and footers. A short or unmarked page stays whole. */
export function article(items: Item[]): Item[] {
  const size = (some: Item[]) => contentOf(some).length;
  const whole = size(items);
  if (whole < SHORT_PAGE) return items;
  const articles = having("article", items);
  const candidates = [having("main", items), articles.length === 1 ? articles : [], items];
  const content = candidates
    .map((some) => pruned(some, some === items))
    .find((some) => size(some) > whole * LEAST_SHARE);
  return content && size(content) < whole ? [...content, ...having("dialog", items, content)] : items;
}

function having(role: string, items: Item[], outside: Item[] = []): Item[] {
  return items
    .filter(({ element, role }) => role === "text" || !outside.some((other) => other.element === element))
    .flatMap((item) => (item.role === role ? [{ ...item, startsLine: true }] : having(role, item.children, outside)));
}

// Within an article, a header or a footer holds its title or its author.
function pruned(items: Item[], atTop: boolean): Item[] {
  return items.flatMap((item) => {
    if (atTop ? SURROUNDINGS.has(item.role) : item.role === "navigation") return [];
    if (item.children.length === 0) return [item];
    const children = pruned(item.children, atTop && item.role !== "article");
    return [{ ...item, children, content: contentOf(children) }];
  });
}
