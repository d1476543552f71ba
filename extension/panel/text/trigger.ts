/** A slash command or a mention that is being typed. */
export interface Trigger {
  sign: "/" | "@";
  query: string;
  /** Where its sign is. */
  start: number;
}

const longestQuery = 200;

/** A command must be the whole text, and a mention a word of its own, so that paths and addresses are neither. */
export function triggerAt(text: string, caret: number): Trigger | undefined {
  if (caret === text.length && /^\/[\p{L}\d-]*$/u.test(text)) return { sign: "/", query: text.slice(1), start: 0 };
  const query = /(?:^|[\s(])@([^\s@]*)$/.exec(text.slice(Math.max(caret - longestQuery, 0), caret))?.[1];
  return query === undefined ? undefined : { sign: "@", query, start: caret - query.length - 1 };
}

/** A name as one word after "@". The engine takes no such word for a site that the user has named. */
export function mentionOf(name: string): string {
  return `@${name.replace(/[\s/]+/g, "_")} `;
}
