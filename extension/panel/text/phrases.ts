// The parts that a step's words are made of.

import { clip } from "./format";

export type Verb = readonly [plain: string, running: string, done: string];
export type Phrase = readonly [verb: Verb, object: string];
export type Fields = Record<string, unknown>;

export const verbs = {
  accept: ["Accept", "Accepting", "Accepted"],
  act: ["Act", "Acting", "Acted"],
  apply: ["Apply", "Applying", "Applied"],
  ask: ["Ask", "Asking", "Asked"],
  check: ["Check", "Checking", "Checked"],
  choose: ["Choose", "Choosing", "Chose"],
  click: ["Click", "Clicking", "Clicked"],
  close: ["Close", "Closing", "Closed"],
  delete: ["Delete", "Deleting", "Deleted"],
  dismiss: ["Dismiss", "Dismissing", "Dismissed"],
  doubleClick: ["Double-click", "Double-clicking", "Double-clicked"],
  download: ["Download", "Downloading", "Downloaded"],
  drag: ["Drag", "Dragging", "Dragged"],
  edit: ["Edit", "Editing", "Edited"],
  go: ["Go", "Going", "Went"],
  hand: ["Hand", "Handing", "Handed"],
  hover: ["Hover", "Hovering", "Hovered"],
  list: ["List", "Listing", "Listed"],
  load: ["Load", "Loading", "Loaded"],
  open: ["Open", "Opening", "Opened"],
  press: ["Press", "Pressing", "Pressed"],
  preview: ["Preview", "Previewing", "Previewed"],
  read: ["Read", "Reading", "Read"],
  reload: ["Reload", "Reloading", "Reloaded"],
  report: ["Report", "Reporting", "Reported"],
  rightClick: ["Right-click", "Right-clicking", "Right-clicked"],
  run: ["Run", "Running", "Ran"],
  scroll: ["Scroll", "Scrolling", "Scrolled"],
  search: ["Search", "Searching", "Searched"],
  send: ["Send", "Sending", "Sent"],
  start: ["Start", "Starting", "Started"],
  stop: ["Stop", "Stopping", "Stopped"],
  take: ["Take", "Taking", "Took"],
  type: ["Type", "Typing", "Typed"],
  uncheck: ["Uncheck", "Unchecking", "Unchecked"],
  upload: ["Upload", "Uploading", "Uploaded"],
  use: ["Use", "Using", "Used"],
  wait: ["Wait", "Waiting", "Waited"],
  write: ["Write", "Writing", "Wrote"],
} as const satisfies Record<string, Verb>;

export function asFields(value: unknown): Fields | undefined {
  return value && typeof value === "object" && !Array.isArray(value) ? { ...value } : undefined;
}

export function words(value: unknown): string {
  return typeof value === "string" ? clip(value, 60) : "";
}

export function quoted(value: unknown): string {
  return words(value) && `“${words(value)}”`;
}
