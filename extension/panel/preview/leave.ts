// What the user has allowed a page. It is kept only in this browser's panel, which no thread can write to.

import { recall, remember } from "../state/local";

export interface Subject {
  thread: string;
  path: string;
  /** Of the whole workspace, since a page can load any file of it. */
  version: string;
}

export interface Leave extends Subject {
  /** Its scripts may run although the browser cannot seal them in. */
  unsealed: boolean;
  hosts: string[];
}

const key = "previews";
const mostKept = 50;

const isFor = (leave: Leave, { thread, path }: Subject) => leave.thread === thread && leave.path === path;

/** The page's last leave, which holds only if its version is the present one. */
export function lastLeave(subject: Subject): Leave | undefined {
  return recall<Leave[]>(key)?.find((leave) => isFor(leave, subject));
}

export function leaveFor(subject: Subject): Leave | undefined {
  const last = lastLeave(subject);
  return last?.version === subject.version ? last : undefined;
}

export function setLeave(subject: Subject, allowed: Pick<Leave, "unsealed" | "hosts">): void {
  const others = (recall<Leave[]>(key) ?? []).filter((leave) => !isFor(leave, subject));
  const mine = allowed.unsealed || allowed.hosts.length > 0 ? [{ ...subject, ...allowed }] : [];
  if (!remember(key, [...mine, ...others].slice(0, mostKept))) throw new Error("The browser has no room to note that.");
}
