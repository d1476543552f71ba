// What the extension builds on. The npm package's entries are sdk/browser.ts and node/index.ts.
export * from "./api.gen";
export type { App, AppCall } from "./app";
export { Client, type ClientOptions } from "./client";
export type { Engine } from "./engine";
export { type EngineOptions, openEngine } from "./extension";
export type { FolderSource } from "./folders";
export { type GrantSource, type Key, type KeySource, sendKey, type TokenSource } from "./http";
export { MCPError, type MCPFault, type MCPSession, type MCPSource } from "./mcp";
export { BobbinError, type Port } from "./rpc";
export { type Handler, Server } from "./server";
