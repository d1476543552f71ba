import { withoutPasswords } from "./secrets";
import { clip, readable } from "./text";

/** This document's address and title, as the model may see them. */
export function thisPage(): { url: string; title: string } {
  return { url: readable(withoutPasswords(location.href)), title: clip(document.title, 150) };
}
