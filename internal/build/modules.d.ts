// Imports that the bundler resolves.
declare module "*.css" {}
declare module "go:wasm_exec" {}
