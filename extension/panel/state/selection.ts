import { signal } from "@preact/signals";
import type { Excerpt } from "../../../wasm/embed/api.gen";

/** What was last selected in the editor. It stays when the editor closes, so that a message can mention it. */
export const editorSelection = signal<{ thread: string; excerpt(): Excerpt }>();
