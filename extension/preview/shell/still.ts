import DOMPurify from "dompurify";
import { own } from "./files";

/**
 * For a browser that cannot seal a preview: takes out the scripts, and all that can reach the
 * network past the content security policy, which is frames, hints and navigations.
 */
export function disarm(page: Document): void {
  DOMPurify.sanitize(page.documentElement, {
    IN_PLACE: true,
    WHOLE_DOCUMENT: true,
    ADD_TAGS: ["link", "use"],
    FORBID_TAGS: ["template"],
    FORBID_ATTR: ["action", "formaction", "ping"],
  });
  for (const link of page.querySelectorAll("link")) {
    if (link.matches("[rel=stylesheet i]") && own(link.getAttribute("href") ?? "")) continue;
    link.remove();
  }
  for (const element of page.querySelectorAll("*")) {
    for (const attribute of [...element.attributes]) {
      if (!/(?:^|:)href$/.test(attribute.name) || own(attribute.value) || attribute.value.startsWith("#")) continue;
      if (element.localName !== "image" || !attribute.value.startsWith("data:")) element.removeAttributeNode(attribute);
    }
  }
}
