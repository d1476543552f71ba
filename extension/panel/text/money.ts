import type { Spend } from "../../../wasm/embed/api.gen";

const cents = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });
const small = new Intl.NumberFormat("en", { style: "currency", currency: "USD", maximumSignificantDigits: 2 });

/** Cents, or two digits of a smaller amount, so that nothing that was spent looks like nothing. */
export function formatDollars(amount: number): string {
  const fine = small.format(amount);
  return amount < 0.1 && fine.length > "$0.00".length ? fine : cents.format(amount);
}

/** A total. Requests whose cost nobody knows never count as free. */
export function formatCost({ cost, unknown }: Pick<Spend, "cost" | "unknown">): string {
  if (unknown === 0) return formatDollars(cost);
  return cost > 0 ? `${formatDollars(cost)} + unknown` : "Unknown";
}

/** Reads an amount such as "5", "$0.50", "0,50" or "1,000.00". Nothing is 0. */
export function parseDollars(text: string): number {
  const amount = text.replace(/^\s*(US)?\$|(\$|USD)\s*$/gi, "").trim();
  if (/^[1-9]\d{0,2},\d{3}$/.test(amount)) {
    throw new Error(`“${amount}” can be read in two ways. Write it without the comma, or with a point.`);
  }
  if (/^[1-9]\d{0,2}(,\d{3})+\.\d+$/.test(amount)) return Number(amount.replaceAll(",", ""));
  if (/^(\d*[.,]\d+|\d+\.?|)$/.test(amount)) return Number(amount.replace(",", "."));
  throw new Error("Give the amount in US dollars, such as 5 or 0.50.");
}
