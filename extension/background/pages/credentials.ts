// Takes out of a request or a response whatever could sign someone in.
const HIDDEN = "[hidden]";
const NAME = String.raw`[\w.\-\[\]]{0,40}(?:pass|pwd|secret|token|auth(?!or(?!i[sz]))|session|sid(?![a-z])|cookie|csrf|xsrf|credential|api.?key|access.?key|signature|jwt|otp|cvv|cvc|card.?number)[\w.\-\[\]]{0,40}`;
const IN_JSON = new RegExp(String.raw`("${NAME}"\s*:\s*)("(?:[^"\\]|\\.)*"|\d+)`, "gi");
const IN_QUERY = new RegExp(String.raw`((?:^|[?&#;])(?:${NAME}|key|code|sig)=)[^&#\s"']+`, "gi");
const IN_HTML = /(<(?:input|meta)\b[^>]{0,500}?\b(?:value|content)=)("[^"]*"|'[^']*')/gi;
const BY_SHAPE = /\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|(?<=\bBearer )[\w.~+/=-]{8,}|(?<=:\/\/)[^\s/@]{1,200}(?=@)/g;
const PLAIN_HEADERS =
  /^(accept|content-(type|length|disposition|encoding)|cache-control|location|retry-after|allow|access-control-.*)$/i;

export function withoutCredentials(text: string): string {
  return text
    .replace(IN_JSON, `$1"${HIDDEN}"`)
    .replace(IN_QUERY, `$1${HIDDEN}`)
    .replace(IN_HTML, `$1"${HIDDEN}"`)
    .replace(BY_SHAPE, HIDDEN);
}

/** Any header but a few may be a site's own way to carry a key, so only those few are shown. */
export function plainHeaders(headers: Record<string, string>): string[] {
  return Object.entries(headers)
    .filter(([name]) => PLAIN_HEADERS.test(name))
    .map(([name, value]) => `${name.toLowerCase()}: ${value}`);
}
