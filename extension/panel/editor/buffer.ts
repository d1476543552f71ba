import { indentUnit } from "@codemirror/language";
import { Compartment, EditorState, type Extension, type Text } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { signal } from "@preact/signals";
import type { Excerpt } from "../../../wasm/embed/api.gen";
import { loadLanguage } from "../code/languages";
import { basics } from "./setup";
import { formOf, type TextForm } from "./text-form";

/** One file's text in CodeMirror. It knows nothing of the engine. */
export class TextBuffer {
  readonly view: EditorView;
  readonly form = signal<TextForm>(formOf(""));
  readonly state = signal<EditorState>();
  readonly #path: string;
  readonly #language = new Compartment();
  readonly #listener: Extension;
  #support: Extension = [];

  /** The page's policy forbids style elements, and in a shadow root CodeMirror needs none. */
  constructor(parent: ShadowRoot, path: string, onEdit: () => void) {
    this.#path = path;
    this.#listener = EditorView.updateListener.of((update) => {
      if (update.docChanged || update.selectionSet) this.state.value = update.state;
      if (update.docChanged) onEdit();
    });
    this.view = new EditorView({ parent, root: parent });
    loadLanguage(path).then((support) => {
      this.#support = support ?? [];
      this.view.dispatch({ effects: this.#language.reconfigure(this.#support) });
    }, console.warn);
  }

  /** Shows other content. Where it can, it keeps the reader's place, and what was there is one undo away. */
  show(content: string, readOnly: boolean): void {
    const [form, old, { state }] = [formOf(content), this.form.peek(), this.view];
    this.form.value = form;
    if (this.state.peek() && old.lineEnd === form.lineEnd && state.readOnly === readOnly) {
      this.view.dispatch({ changes: difference(state.doc, state.toText(form.text)) });
      return;
    }
    const extensions = [
      basics,
      this.#listener,
      this.#language.of(this.#support),
      EditorState.readOnly.of(readOnly),
      EditorView.contentAttributes.of({ "aria-label": `Content of ${this.#path}`, tabindex: "0" }),
      indentUnit.of(/^(\t| {4}| {2})\S/m.exec(form.text)?.[1] ?? "  "),
      form.lineEnd === "mixed" ? EditorState.lineSeparator.of("\n") : [],
    ];
    this.view.setState(EditorState.create({ doc: form.text, extensions }));
    this.state.value = this.view.state;
  }

  /** The file as it would be saved. */
  content(): string {
    const { mark, lineEnd } = this.form.peek();
    return mark + this.view.state.doc.sliceString(0, undefined, lineEnd === "mixed" ? "\n" : lineEnd);
  }

  /** Makes the selection's excerpt, if anything is selected. */
  selection(): (() => Excerpt) | undefined {
    const [state, path] = [this.state.value, this.#path];
    if (!state || state.selection.main.empty) return undefined;
    const { from, to } = state.selection.main;
    const lineAt = (position: number) => state.doc.lineAt(position).number;
    return () => ({ path, from: lineAt(from), to: lineAt(to - 1), text: state.sliceDoc(from, to) });
  }
}

/** One change that leaves alone what two texts share at each end. */
function difference(before: Text, after: Text): { from: number; to: number; insert: Text } {
  const [old, fresh] = [before.toString(), after.toString()];
  const shorter = Math.min(old.length, fresh.length);
  let [start, end] = [0, 0];
  while (start < shorter && old[start] === fresh[start]) start++;
  while (start + end < shorter && old.at(-1 - end) === fresh.at(-1 - end)) end++;
  return { from: start, to: old.length - end, insert: after.slice(start, fresh.length - end) };
}
