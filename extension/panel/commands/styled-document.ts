/**
 * The document as xterm.js needs it. It writes style elements, which the panel's policy
 * forbids; here their rules go through the CSS object model, which only a script can reach.
 */
export function styledDocument(): { document: Document; dispose(): void } {
  const sheets = new Set<CSSStyleSheet>();
  const createElement = (name: string): HTMLElement => {
    const element = document.createElement(name === "style" ? "template" : name);
    if (name === "style") {
      const sheet = new CSSStyleSheet();
      sheets.add(sheet);
      document.adoptedStyleSheets.push(sheet);
      Object.defineProperty(element, "textContent", { set: (rules: string) => sheet.replaceSync(rules) });
    }
    return element;
  };
  const get = (real: Document, name: string | symbol) => {
    const value = name === "createElement" ? createElement : Reflect.get(real, name);
    return typeof value === "function" ? value.bind(real) : value;
  };
  return {
    document: new Proxy(document, { get }),
    dispose() {
      document.adoptedStyleSheets = document.adoptedStyleSheets.filter((sheet) => !sheets.has(sheet));
    },
  };
}
