import type { Grant, GrantKind } from "../../../wasm/embed/api.gen";
import { siteOf } from "./format";

/** What a lasting approval of each kind allows. */
export const grantWords: Record<GrantKind, string> = {
  visit: "browsing and typing",
  submit: "sending forms and messages",
  buy: "purchases",
  delete: "deleting",
  upload: "uploads",
  other: "actions of unknown effect",
};

export function describeGrant({ kind, origin }: Grant): string {
  return `${grantWords[kind]} on ${siteOf(origin)}`;
}
