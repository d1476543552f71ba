// What the web app's build puts in place of panel/host.ts. What it leaves as it is, is used only in the extension.

import { Client } from "../../wasm/embed/client";
import type * as Extension from "../panel/host";
import { viewingLock } from "../unseen";
import { closeEnding } from "./notice";
import { HostPort } from "./port";
import { setUnseen } from "./unseen";

export * from "../panel/host";
export { watchUnseen } from "./unseen";

export const inExtension: boolean = false;

/** Settles in the one tab that watches for the ends of turns. */
export const leading = Promise.withResolvers<void>();

export const connect: typeof Extension.connect = (onTrouble) => {
  const port = new HostPort(onTrouble);
  void leading.promise.then(() => port.stream?.lead());
  return new Client(port);
};

export const watchTab: typeof Extension.watchTab = () => () => {};
export const watchShares: typeof Extension.watchShares = async () => {};
export const openTabs: typeof Extension.openTabs = async () => [];

export const markViewed: typeof Extension.markViewed = (thread) => {
  const left = Promise.withResolvers<void>();
  void navigator.locks.request(viewingLock(thread), { mode: "shared" }, () => {
    forgetEnding(thread);
    return left.promise;
  });
  return () => left.resolve();
};

export const forgetEnding: typeof Extension.forgetEnding = (thread) => {
  setUnseen(thread, false);
  void navigator.serviceWorker?.ready.then((worker) => closeEnding(worker, thread));
};

export const openInTab: typeof Extension.openInTab = (place = location.hash) => {
  open(new URL(place, location.href), "_blank", "noopener");
};
