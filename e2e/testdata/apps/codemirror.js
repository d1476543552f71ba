import { defaultKeymap } from "@codemirror/commands";
import { EditorView, keymap } from "@codemirror/view";

const view = new EditorView({
  doc: "an old line\n".repeat(2000),
  extensions: [
    keymap.of(defaultKeymap),
    EditorView.contentAttributes.of({ "aria-label": "Editor" }),
    EditorView.theme({ "&": { height: "200px" } }),
  ],
  parent: document.getElementById("app"),
});
window.held = () => view.state.doc.toString();
