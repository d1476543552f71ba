// The built-ins that Bobbin and its libraries use and the oldest Chromium lacks. Every entry point loads
// this first, but for those that share a page's globals. pdf.js brings most of its own.
import { iterateStream } from "./stream";

declare const require: (name: string) => void;

declare global {
  /** This browser needed them, so the page script does too. */
  var polyfilled: true | undefined;
}

// This one came last. A browser that has it runs none of core-js, whose own checks take milliseconds.
if (!Uint8Array.fromBase64) {
  require("core-js/modules/es.array.from-async");
  require("core-js/modules/es.map.group-by");
  require("core-js/modules/es.promise.try");
  require("core-js/modules/es.promise.with-resolvers");
  require("core-js/modules/es.symbol.dispose");
  require("core-js/modules/es.uint8-array.from-base64");
  require("core-js/modules/es.uint8-array.to-base64");
  require("core-js/modules/es.uint8-array.to-hex");
  require("core-js/modules/web.url.can-parse");
  require("core-js/modules/web.url.parse");
  ReadableStream.prototype[Symbol.asyncIterator] ??= iterateStream as never;
  globalThis.polyfilled = true;
}
