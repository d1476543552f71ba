const byteUnits = ["kB", "MB", "GB", "TB"];

export function formatBytes(bytes: number): string {
  if (bytes < 1000) return count(bytes, "byte");
  let size = bytes / 1000;
  let unit = 0;
  for (; size >= 999.5 && unit < byteUnits.length - 1; unit++) size /= 1000;
  return `${size.toFixed(size < 9.95 ? 1 : 0)} ${byteUnits[unit]}`;
}

/** A context size as its maker would write it: 8192 is 8k, and so is 8000. */
export function formatTokens(tokens: number): string {
  const thousands = Math.round(tokens / (tokens % 1000 === 0 ? 1000 : 1024));
  return thousands < 1000 ? `${thousands}k` : `${Number((thousands / 1000).toFixed(1))}M`;
}

const compact = new Intl.NumberFormat("en", { notation: "compact" });

export function formatCount(amount: number): string {
  return compact.format(amount).replace("K", "k");
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

export function hostOf(url: string): string {
  return URL.parse(url)?.host || url;
}

/** An origin as a person writes it. Only one that is not secure keeps its scheme. */
export function siteOf(origin: string): string {
  return origin.replace(/^https:\/\//, "");
}

/** One line of at most `length` characters. */
export function clip(text: string, length: number): string {
  const characters = [
    ...text
      .trim()
      .slice(0, length * 4)
      .replace(/\s+/g, " "),
  ];
  if (characters.length <= length) return characters.join("");
  return `${characters.slice(0, length - 1).join("")}…`;
}

/** Reads a context size such as "32768", "32,768" or "32k". Nothing is 0. */
export function parseTokens(text: string): number {
  const size = text.trim().toLowerCase();
  if (/^\d+ ?k$/.test(size)) return Number.parseInt(size, 10) * 1000;
  if (/^(\d*|\d{1,3}([,.\s]\d{3})+)$/.test(size)) return Number(size.replace(/\D/g, ""));
  throw new Error("Give the context size as a whole number of tokens, such as 32768 or 32k.");
}
