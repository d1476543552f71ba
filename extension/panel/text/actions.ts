// The steps of page_act in plain words.

import { count } from "./format";
import { baseName } from "./paths";
import { type Fields, type Phrase, quoted, type Verb, verbs, words } from "./phrases";
import type { Step } from "./timeline";

export function actionPhrase(action: Fields, labels: Step["labels"]): Phrase {
  const label = quoted(labels[words(action.ref)]);
  const point = typeof action.x === "number" && "a point on the page";
  switch (action.do) {
    case "click":
      return [clickVerb(action), label || point || "on the page"];
    case "hover":
      return [verbs.hover, `over ${label || point || "the page"}`];
    case "type": {
      // What was typed stays in the step's detail: it may be private, and it may be long.
      const password = words(action.secret) && `the saved password ${quoted(action.secret)} `;
      return [verbs.type, `${password}in ${label || "a field"}${action.submit ? ", with Enter" : ""}`];
    }
    case "select":
      return [verbs.choose, `${quoted(action.option) || "an option"} in ${label || "a list"}`];
    case "check":
      return [action.checked === false ? verbs.uncheck : verbs.check, label || "a box"];
    case "press":
      return [verbs.press, `${action.key === " " ? "Space" : words(action.key) || "a key"}${label && ` in ${label}`}`];
    case "scroll": {
      const to = words(action.to) || "down";
      return [verbs.scroll, `${["start", "end"].includes(to) ? `to the ${to}` : to}${label && ` in ${label}`}`];
    }
    case "drag":
      return [verbs.drag, `${label || "an item"} to ${quoted(labels[words(action.toRef)]) || "another place"}`];
    case "upload":
      return [verbs.upload, fileWords(action.paths)];
    case "download":
      return [verbs.download, label || words(baseName(String(action.url ?? "").replace(/[?#].*/s, ""))) || "a file"];
    case "dialog":
      return [action.accept ? verbs.accept : verbs.dismiss, "the page’s dialog"];
    case "wait":
      return [
        verbs.wait,
        `for ${words(action.gone) ? `${quoted(action.gone)} to go` : quoted(action.text) || "the page"}`,
      ];
    default:
      return [verbs.act, "on the page"];
  }
}

function clickVerb(action: Fields): Verb {
  if (action.button === "right") return verbs.rightClick;
  return action.count === 2 ? verbs.doubleClick : verbs.click;
}

function fileWords(paths: unknown): string {
  if (!Array.isArray(paths)) return "a file";
  return (paths.length === 1 && words(paths[0])) || count(paths.length, "file");
}
