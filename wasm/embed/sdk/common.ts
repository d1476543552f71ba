// What the package exports everywhere. All of it must keep working in later releases.
export * from "../api.gen";
export { BobbinError } from "../rpc";
export type { Bobbin, Method, Params, Results } from "./bobbin";
export { connect, type HostAddressAndToken, type MessageChannelEnd } from "./connect";
export type { Events, EventsOptions } from "./events";
export { type MemoryStore, memoryStore } from "./memory";
export type { OpenOptions } from "./options";
export type { ThreadHandle } from "./thread";
export { OutcomeUnknown, type Recovery, type Tool, type ToolCall } from "./tools";
