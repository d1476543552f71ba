import { type Tag, tags } from "@lezer/highlight";

/** The kinds of token that have a colour, which is `--code-KIND` in replies, diffs and the editor alike. */
export const palette: Record<string, Tag[]> = {
  keyword: [tags.keyword, tags.heading, tags.processingInstruction],
  string: [tags.string, tags.regexp, tags.attributeValue, tags.url, tags.monospace, tags.inserted],
  constant: [tags.number, tags.bool, tags.null, tags.atom, tags.escape, tags.unit, tags.color],
  comment: [tags.comment, tags.meta, tags.quote],
  function: [tags.function(tags.variableName), tags.function(tags.propertyName), tags.tagName, tags.link],
  type: [tags.typeName, tags.className, tags.namespace, tags.attributeName, tags.definition(tags.propertyName)],
  invalid: [tags.deleted],
};
