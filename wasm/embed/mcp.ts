/** Reaches MCP servers by the keys that `mcp.parse` gave them. It holds their tokens, and blanks those in all that it returns. */
export interface MCPSource {
  open(key: string, signal: AbortSignal): Promise<MCPSession>;
  forget(key: string): Promise<void>;
}

export interface MCPSession {
  /** Sends `tools/list` or `tools/call`, and never again once the server may have acted. The params and the result are JSON. */
  request(method: string, params: string, signal: AbortSignal): Promise<string>;
  close(): void;
}

/** The first three mean that the server did nothing. */
export type MCPFault = "locked" | "unauthorized" | "refused" | "answered" | "oversized" | "malformed";

/** Says what is known of a request that gave no result. Any other error means that the server is out of reach. */
export class MCPError extends Error {
  readonly fault: MCPFault;

  constructor(fault: MCPFault, detail = "") {
    super(detail);
    this.fault = fault;
    this.name = `MCP ${fault}`;
  }
}
