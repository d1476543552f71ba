import { defineConfig } from "vitest/config";

export default defineConfig({
  oxc: { jsx: { importSource: "preact" } },
  test: { include: ["{extension,wasm}/**/*.test.{ts,tsx}"], testTimeout: 60_000 },
});
