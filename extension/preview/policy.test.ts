import { expect, test } from "vitest";
import { headersFor, httpsHost, policyOf } from "./policy";

test.each([
  ["CDN.Example.com", "cdn.example.com"],
  ["https://example.com:443/a.js?b", "example.com"],
  ["example.com:8443/", "example.com:8443"],
  ["bücher.example", "xn--bcher-kva.example"],
])("takes the host of %s", (typed, host) => expect(httpsHost(typed)).toBe(host));

test.each(["", "*", "*.example.com", "http://example.com", "a@example.com", "a;b", 'a"b', "a'b", "(a)", "a+", "a{b}"])(
  "refuses %s",
  (typed) => expect(httpsHost(typed)).toBeUndefined(),
);

test("a frame's URL can add nothing but plain hosts to its headers", () => {
  const policy = policyOf(new URL("https://own.test/preview/shown,a.test,*,b.test;sandbox,c.test%20d.test/x,e.test/"));
  expect(policy).toEqual({ unseen: false, hosts: ["a.test"] });
  expect(headersFor(policy)["Connection-Allowlist"]).toMatch(/^\("https:\/\/a\.test"\);webrtc=block/);
});
