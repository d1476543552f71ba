// Keeps the texts of a configuration from the engine. companion/internal/mcpclient does the same, and the contract suite holds both to it.

/** A comment or a code fence, a text with the colon that makes it a name, or a bare word. */
const token =
  /(\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|```\w*|\p{Cf}|[^\S\n])|("(?:[^"\\\n]|\\.)*"?)(\s*:)?|[^\s\p{Cf}{}[\]:,]+/gu;
const visible = /[^\s\p{Cf}](.*[^\s\p{Cf}])?/su;

/** Puts a mark in place of each text, as `mcp.parse` expects, and keeps the lines. */
export function conceal(pasted: string): { concealed: string; texts: string[] } {
  const config = /^[\s\p{Cf}]*\w+:\/\/\S+\s*$/u.test(pasted) ? JSON.stringify({ url: pasted }) : pasted;
  const texts: string[] = [];
  let name = "";
  const concealed = config.replace(token, (found, ignored?: string, quoted?: string, colon?: string) => {
    if (ignored) return ` ${found.replace(/[^\n]/g, "")}`;
    const isNumber = /^-?[\d.]+$/.test(found);
    if (/^(true|false|null)$/.test(found) || (isNumber && name === "timeout")) return found;
    const given = isNumber ? found : unquote(quoted);
    if (given === undefined) return "?";
    if (colon) {
      name = given.toLowerCase();
      return found;
    }
    const text = visible.exec(given)?.[0] ?? "";
    const marked = `#${texts.push(text) - 1} ${shown(name, text)}`;
    // The rest of a command that is a list may hold a token.
    name = "";
    return JSON.stringify(marked);
  });
  return { concealed, texts };
}

function unquote(quoted = ""): string | undefined {
  try {
    return JSON.parse(quoted);
  } catch {
    return undefined;
  }
}

function shown(name: string, text: string): string {
  if (text.includes("${")) return "${";
  if (/^(type|transport|command)$/.test(name)) return /^([^\s=]{1,200})(\s|$)/.exec(text)?.[1] ?? "";
  const origin = /^(server|http)?url$/.test(name) && /^(https?:\/\/)([^/?#\s]*@)?([^/?#\s]*)/i.exec(text);
  return origin ? `${origin[1]}${origin[2] ? "user@" : ""}${origin[3]}` : "";
}

export function fill<T>(launch: string, texts: string[]): T {
  return JSON.parse(launch, (_, value) => {
    const mark = typeof value === "string" && /^#(\d+) /.exec(value);
    return mark ? texts[Number(mark[1])] : value;
  });
}
