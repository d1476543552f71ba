// What a preview's frame and its host say to each other. Once a page runs it can
// speak for the shell, so the host trusts only the greeting, which comes before that.

/** The frame's first message to its parent. It brings the port for all the others. */
export interface Greeting {
  /** Whether the browser enforces the frame's Connection-Allowlist. */
  sealed: boolean;
}

export type Stored = Record<"localStorage" | "sessionStorage" | "cookie", Record<string, string>>;

export interface Start {
  type: "start";
  /** The URL that stands for the workspace's root. */
  base: string;
  scripts: boolean;
  /** Nobody looks at the page: the shell sends its text once it has settled. */
  unseen: boolean;
  stored: Stored;
  scroll: number;
}

export interface Found {
  path: string;
  content: Blob;
}

export type ToShell = Start | { type: "file"; id: number; found: Found | undefined };

export type Level = "error" | "warn" | "log";

export type FromShell =
  /** Asks for the first of the paths that is a file. */
  | { type: "read"; id: number; paths: string[] }
  | { type: "log"; level: Level; text: string }
  | { type: "blocked"; url: string }
  | { type: "open"; path: string; tail: string }
  | { type: "link"; url: string }
  | { type: "download"; name: string; content: Blob }
  | { type: "stored"; stored: Stored }
  | { type: "scroll"; top: number }
  | { type: "shown" }
  | { type: "left" }
  | { type: "text"; title: string; text: string };
