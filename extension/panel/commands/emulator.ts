import { FitAddon } from "@xterm/addon-fit";
import { type ITheme, Terminal } from "@xterm/xterm";
import { styledDocument } from "./styled-document";

/** Each is readable on the panel's background: light, then dark. */
const colours = {
  Red: ["#b02f26", "#f59c92"],
  Green: ["#1c6b2f", "#8bd49c"],
  Yellow: ["#85540a", "#efbd6b"],
  Blue: ["#1f5bb5", "#8fb8f5"],
  Magenta: ["#8a3a9c", "#dba2ea"],
  Cyan: ["#0f6f6a", "#6fd0c5"],
};

function palette(dark: boolean): ITheme {
  return Object.fromEntries(
    Object.entries(colours).flatMap(([name, pair]) =>
      [name.toLowerCase(), `bright${name}`].map((key) => [key, pair[Number(dark)]]),
    ),
  );
}

/** Draws a terminal that fills `place` and follows the panel's colours. */
export function drawTerminal(place: HTMLElement, onLeave: () => void): { terminal: Terminal; dispose(): void } {
  const styled = styledDocument();
  const scheme = matchMedia("(prefers-color-scheme: dark)");
  const theme = (): ITheme => {
    const { color, backgroundColor, caretColor } = getComputedStyle(place);
    const selectionBackground = "#6fd0c566";
    return {
      foreground: color,
      background: backgroundColor,
      cursor: caretColor,
      selectionBackground,
      ...palette(scheme.matches),
    };
  };
  const terminal = new Terminal({
    documentOverride: styled.document,
    fontFamily: getComputedStyle(place).fontFamily,
    fontSize: 12.5,
    lineHeight: 1.2,
    scrollback: 5000,
    screenReaderMode: true,
    theme: theme(),
    // A program's output must not become a link that leads out of the panel.
    linkHandler: { activate() {} },
  });
  const fit = new FitAddon();
  terminal.loadAddon(fit);
  terminal.open(place);
  fit.fit();
  terminal.attachCustomKeyEventHandler((event) => {
    if (event.key === "Tab" && event.shiftKey) {
      event.preventDefault();
      if (event.type === "keydown") onLeave();
      return false;
    }
    // The browser copies and pastes. With nothing selected, Ctrl+C is the program's.
    return !(event.ctrlKey && (event.key === "v" || (event.key === "c" && terminal.hasSelection())));
  });

  const sizes = new ResizeObserver(() => fit.fit());
  sizes.observe(place);
  scheme.onchange = () => {
    terminal.options.theme = theme();
  };
  return {
    terminal,
    dispose() {
      scheme.onchange = null;
      sizes.disconnect();
      terminal.dispose();
      styled.dispose();
    },
  };
}
