import { expect, test } from "vitest";
import { rewriteScript } from "./scripts";

const rewrite = (source: string) => rewriteScript(source, { url: "U", module: true, resolve: async (to) => `<${to}>` });

test.each([
  [`import a, { b } from './a.js';\nimport "b"`, `import a, { b } from "<./a.js>";\nimport "<b>"`],
  [`export * from"./a.js";export{b}from'b'`, `export * from"<./a.js>";export{b}from"<b>"`],
  ["import /* later */ (name)", `__preview.import.bind(null, "U") /* later */ (name)`],
  ["window.location = to", "__preview.at(window.location).href = to"],
  ["location.href += import(x)", `__preview.at(location).href += __preview.import.bind(null, "U")(x)`],
  ["document.location.reload()", "__preview.at(document.location).reload()"],
])("rewrites %s", async (source, want) => expect(await rewrite(source)).toBe(want));

test.each([
  `// import a from "./a.js"`,
  `const text = 'import "./a.js"', pattern = /import("a")/, more = \`location.reload()\``,
  "user.location = 1; job.location.replace(a, b); location.hash = 'x'; a.import('b')",
  `import { from "./broken.js"`,
])("leaves %s", async (source) => expect(await rewrite(source)).toBe(source));
