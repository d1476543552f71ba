import { expect, test, vi } from "vitest";
import { keepUnsaved } from "../files/unsaved";
import { EditSession } from "./session";

vi.mock("../state/engine", () => ({}));
vi.mock("../files/unsaved", () => ({ fetchUnsaved: async () => undefined, keepUnsaved: vi.fn(async () => {}) }));
vi.mock("./buffer", () => ({
  TextBuffer: class {
    view = { destroy() {} };
    content = () => "typed";
  },
}));

test.each([true, false])("leaving an editor writes its text again only if it is dirty (%s)", (dirty) => {
  const page = new EventTarget();
  vi.stubGlobal("addEventListener", page.addEventListener.bind(page));
  vi.stubGlobal("removeEventListener", page.removeEventListener.bind(page));
  vi.mocked(keepUnsaved).mockClear();
  const session = new EditSession("t", "a", {} as ShadowRoot);
  session.dirty.value = dirty;
  page.dispatchEvent(new Event("pagehide"));
  session.close();
  page.dispatchEvent(new Event("pagehide"));
  const write = ["t", "a", { content: "typed", base: "" }];
  expect(vi.mocked(keepUnsaved).mock.calls).toEqual(dirty ? [write, write] : []);
});
