// biome-ignore-all lint/performance/useDomNodeTextContent: the model is told what a user would see

import { isReading, post } from "./host";

const stepMilliseconds = 100;
const quietSteps = 5;
const mostSteps = 30;
const mostCharacters = 1 << 20;

/** Sends the page's text once it has stopped changing, or has had a few seconds to. */
export async function reportText(): Promise<void> {
  let text = "";
  for (let step = 0, quiet = 0; step < mostSteps && quiet < quietSteps; step++) {
    await new Promise((resolve) => setTimeout(resolve, stepMilliseconds));
    const now = visibleText();
    quiet = now === text && !isReading() ? quiet + 1 : 0;
    text = now;
  }
  post({ type: "text", title: document.title, text: text.slice(0, mostCharacters) });
}

function visibleText(): string {
  const parts = [document.body?.innerText ?? ""];
  const roots: ParentNode[] = [document];
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) {
      if (element.shadowRoot) roots.push(element.shadowRoot);
      if (element.parentNode instanceof ShadowRoot && element instanceof HTMLElement && element.checkVisibility()) {
        parts.push(element.innerText);
      }
      if (element.matches("canvas, img, input, textarea") && element.checkVisibility()) parts.push(describe(element));
    }
  }
  return parts
    .filter((part) => part.trim())
    .join("\n")
    .replace(/\n{3,}/g, "\n\n");
}

/** What innerText leaves out. */
function describe(element: Element): string {
  if (element instanceof HTMLCanvasElement) return `[canvas, ${element.width} by ${element.height}]`;
  if (element instanceof HTMLImageElement) {
    const broken = element.complete && element.naturalWidth === 0;
    return `[${broken ? "broken image" : "image"}${element.alt && `: ${element.alt}`}]`;
  }
  const { type, value, placeholder, labels } = element as HTMLInputElement;
  return `[${type} ${JSON.stringify(labels?.[0]?.innerText.trim() || placeholder)}${value && `: ${value}`}]`;
}
