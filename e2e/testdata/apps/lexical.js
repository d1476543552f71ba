import { registerRichText } from "@lexical/rich-text";
import { $getRoot, createEditor } from "lexical";

const element = document.getElementById("app");
Object.assign(element, { contentEditable: true, role: "textbox", ariaLabel: "Editor" });
const editor = createEditor({ onError: (error) => report(String(error)) });
editor.setRootElement(element);
registerRichText(editor);
window.held = () => editor.read(() => $getRoot().getTextContent());
