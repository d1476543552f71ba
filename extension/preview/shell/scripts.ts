// Finds what a script cannot do as written in a preview. No edit moves a line, so errors name the right one.

import { type AnyNode, parse } from "acorn";
import { simple } from "acorn-walk";
import { type Edit, splice } from "./splice";

export interface ScriptContext {
  url: string;
  module: boolean;
  /** A worker has no import map and no shell, so each import becomes a URL beforehand. */
  worker?: boolean;
  /** Gives what to import in place of a specifier. */
  resolve(specifier: string): Promise<string>;
}

export function rewriteScript(source: string, context: ScriptContext): Promise<string> {
  let edits: Edit[] = [];
  try {
    if (/\b(?:import|export|location)/.test(source)) edits = editsFor(source, context);
  } catch {
    // The browser reports the syntax error, in its own words.
  }
  return splice(source, edits);
}

function editsFor(source: string, { url, module, worker, resolve }: ScriptContext): Edit[] {
  const edits: Edit[] = [];
  const here = JSON.stringify(url);
  const specifier = (node: AnyNode | null | undefined) => {
    if (node?.type !== "Literal" || typeof node.value !== "string") return;
    edits.push({ start: node.start, end: node.end, text: resolve(node.value).then(JSON.stringify) });
  };
  const standIn = ({ start, end }: AnyNode, more = "") => {
    if (!worker) edits.push({ start, end, text: `__preview.at(${source.slice(start, end)})${more}` });
  };
  const sourceType = module ? "module" : "script";
  simple(parse(source, { ecmaVersion: "latest", sourceType, allowReturnOutsideFunction: true }), {
    ImportDeclaration: (node) => specifier(node.source),
    ExportAllDeclaration: (node) => specifier(node.source),
    ExportNamedDeclaration: (node) => specifier(node.source),
    ImportExpression({ start, source: target }) {
      if (worker) specifier(target);
      else edits.push({ start, end: start + "import".length, text: `__preview.import.bind(null, ${here})` });
    },
    MetaProperty({ meta, start, end }) {
      const text = `Object({ url: ${here}, resolve: (to) => new URL(to, ${here}).href })`;
      if (meta.name === "import") edits.push({ start, end, text });
    },
    AssignmentExpression({ left }) {
      if (left.type !== "MemberExpression") return;
      if (isLocation(left)) standIn(left, ".href");
      else if (isLocation(left.object) && ["href", "search"].includes(nameOf(left))) standIn(left.object);
    },
    CallExpression({ callee, arguments: given }) {
      if (worker && nameOf(callee) === "importScripts") given.forEach(specifier);
      if (callee.type !== "MemberExpression" || !isLocation(callee.object)) return;
      if (["assign", "replace", "reload"].includes(nameOf(callee))) standIn(callee.object);
    },
  });
  return edits;
}

function nameOf(node: AnyNode): string {
  if (node.type === "MemberExpression" && !node.computed) return nameOf(node.property);
  return node.type === "Identifier" ? node.name : "";
}

function isLocation(node: AnyNode): boolean {
  if (nameOf(node) !== "location") return false;
  if (node.type !== "MemberExpression") return true;
  return node.object.type === "Identifier" && ["window", "document", "self", "globalThis"].includes(node.object.name);
}
