// Tells which site an address belongs to.
import ipaddr from "ipaddr.js";
import { Halt, type Rules } from "./call";

export const originOf = (address: string): string => URL.parse(address)?.origin ?? "null";

/** An origin as a person writes it. */
export const siteOf = (address: string): string => originOf(address).replace(/^https?:\/\//, "");

const bare = (host: string) => host.replace(/\.$/, "");

/** A blocked name covers its subdomains, and every port unless it has one. */
export function isBlocked(settings: Rules | undefined, address: string): boolean {
  if (settings?.hosts?.some((host) => originOf(host) === originOf(address) && originOf(host) !== "null")) return true;
  const url = URL.parse(originOf(address));
  return (settings?.blocked ?? []).some((site) => {
    const blocked = URL.parse(`http://${site}`);
    if (!url || !blocked || (blocked.port && blocked.port !== (url.port || "443"))) return false;
    return `.${bare(url.hostname)}`.endsWith(`.${bare(blocked.hostname)}`);
  });
}

export class Blocked extends Halt {
  constructor() {
    const text =
      "The user has blocked that site, or it is Bobbin's own host. That holds for reading too. Do not try it another way.";
    super({ outcome: "denied", text });
  }
}

/** Whether a site that the user wrote, as a name or as an origin, is this origin. */
export function isNamed(written: string, origin: string): boolean {
  const named = URL.parse(written.includes("://") ? written : `http://${written}`);
  const url = URL.parse(origin);
  if (!named || !url || (named.protocol === "https:" && url.protocol !== "https:")) return false;
  return named.host.replace(/^www\./, "") === url.host.replace(/^www\./, "");
}

export function isPrivate(address: string): boolean {
  const host = bare(URL.parse(address)?.hostname ?? "").replace(/^\[|\]$/g, "");
  if (ipaddr.isValid(host)) return ipaddr.process(host).range() !== "unicast";
  return !host.includes(".") || /\.(localhost|local|internal|intranet|lan|home|corp|home\.arpa)$/.test(host);
}

export function decoded(text: string): string {
  let plain = text;
  for (let layers = 0; layers < 3; layers++) {
    plain = plain.replace(/%([0-7][\da-f])/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
  }
  return plain;
}

/** The addresses inside a text. A site may redirect to one, or fetch it. */
export function addressesIn(text: string): string[] {
  const found = decoded(text).matchAll(/(?:(https?:)[/\\]*|(?<=[=("'])[/\\]{2})([^\s/\\?#&"'<>)]+)/gi);
  return Array.from(found, ([, scheme = "https:", host]) => originOf(`${scheme}//${host}`)).filter(
    (origin) => origin !== "null",
  );
}
