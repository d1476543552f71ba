// Bobbin's engine for web apps. Open it in a dedicated worker; reach it from pages with Server and Client.
export * from "./api.gen";
export type { App, AppCall } from "./app";
export { Client, type ClientOptions } from "./client";
export { type Engine, type EngineOptions, openEngine } from "./engine";
export type { FolderSource } from "./folders";
export { type GrantSource, type Key, type KeySource, sendKey, type TokenSource } from "./http";
export { BobbinError, type Port } from "./rpc";
export { type Handler, Server } from "./server";
