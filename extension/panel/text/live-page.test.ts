import { expect, test } from "vitest";
import { livePage } from "./live-page";
import type { Entry } from "./timeline";

/** Each word is a message: "user", "say", or a call such as "write:a.html", which "!" makes fail. */
function shown(story: string): [string, number] | undefined {
  const entries = story.split(" ").map((word, id) => {
    const [name, path] = word.replace("!", "").split(":");
    const call = { id: String(id), name, arguments: JSON.stringify({ path }) };
    const steps = path ? [{ call, state: word.includes("!") ? "error" : "ok" }] : [];
    return { message: { id, role: word === "user" ? "user" : "assistant" }, steps } as Entry;
  });
  const page = livePage(entries);
  return page && [page.path, page.after.message.id];
}

test.each([
  ["user write:a.css write:b.html! say", undefined],
  ["user write:./app\\a.html write:b.html say", ["app/a.html", 3]],
  ["user write:about.html write:/workspace/index.html write:more.html", ["index.html", 3]],
  ["user preview:a.html write:index.html preview:b.html say", ["b.html", 4]],
  ["user write:a.html say user write:notes.txt say", ["a.html", 2]],
  ["user write:a.html say user edit:a.css say user say", ["a.html", 5]],
  ["user write:index.html say user edit:about.html say", ["index.html", 5]],
  ["user preview:a.html say user write:b.html say", ["b.html", 5]],
])("%s", (story, want) => expect(shown(story)).toEqual(want));
