import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, HighlightStyle, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { palette } from "../code/palette";

const field = {
  border: "1px solid var(--line-strong)",
  borderRadius: "6px",
  background: "var(--raised)",
  color: "inherit",
  font: "inherit",
};
const tint = (colour: string, percent: number) => `color-mix(in srgb, var(--${colour}) ${percent}%, transparent)`;

const theme = EditorView.theme({
  "&": { height: "100%" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { font: "var(--text-s) / 1.6 var(--font-mono)", scrollbarWidth: "thin" },
  ".cm-content": { padding: "8px 0", caretColor: "var(--ink)" },
  ".cm-gutters": { border: "0", background: "var(--page)", color: "var(--ink-soft)" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "32px", paddingRight: "6px" },
  ".cm-activeLine, .cm-activeLineGutter": { background: "none" },
  "&.cm-focused .cm-activeLine, &.cm-focused .cm-activeLineGutter": { background: tint("ink", 4) },
  ".cm-specialChar": { color: "var(--danger)" },
  ".cm-selectionMatch, &.cm-focused .cm-matchingBracket": { background: tint("accent", 15) },
  ".cm-searchMatch": { background: "var(--warning-wash)", outline: `1px solid ${tint("warning", 50)}` },
  ".cm-searchMatch-selected": { outline: "2px solid var(--warning)" },
  ".cm-panels": { background: "var(--sunken)", color: "var(--ink)", font: "var(--text-s) var(--font)" },
  ".cm-panels.cm-panels-top": { borderBottom: "1px solid var(--line)" },
  ".cm-panel.cm-search": { padding: "6px 28px 6px 8px" },
  ".cm-panel.cm-search label": { display: "inline-flex", alignItems: "center", minHeight: "24px", fontSize: "inherit" },
  ".cm-panel.cm-search [name=close]": { top: "6px", width: "24px", height: "24px", color: "inherit", fontSize: "16px" },
  ".cm-textfield": { ...field, width: "8rem", minHeight: "26px", boxSizing: "border-box" },
  ".cm-button, .cm-button:active": { ...field, minHeight: "26px", padding: "0 8px", borderColor: "var(--line)" },
});

const colours = HighlightStyle.define(
  Object.entries(palette).map(([kind, tag]) => ({ tag, color: `var(--code-${kind})` })),
);

export const basics: Extension = [
  lineNumbers(),
  highlightActiveLine(),
  highlightActiveLineGutter(),
  highlightSpecialChars(),
  highlightSelectionMatches(),
  history(),
  indentOnInput(),
  bracketMatching(),
  search({ top: true }),
  syntaxHighlighting(colours),
  keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, indentWithTab]),
  EditorView.lineWrapping,
  theme,
];
