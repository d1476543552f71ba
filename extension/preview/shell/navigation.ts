// The frame cannot load another page, so its host does.

import { load, own, parseUrl } from "./files";
import { log, post } from "./host";

export function navigate(reference: string, reload = false): void {
  const url = parseUrl(reference);
  if (!url) return;
  if (!own(url)) {
    log("warn", `The page was not allowed to go to ${url.href}.`);
    post({ type: "link", url: url.href });
  } else if (!reload && url.href.includes("#") && url.href.split("#", 1)[0] === location.href.split("#", 1)[0]) {
    location.assign(url);
  } else {
    void load(url).then((file) => {
      if (!file) return;
      const name = file.path.slice(file.path.lastIndexOf("/") + 1);
      if (file.content.type === "text/html") post({ type: "open", path: file.path, tail: url.search + url.hash });
      else post({ type: "download", name, content: file.content });
    });
  }
}

const standIn = {
  assign: (to: unknown) => navigate(String(to)),
  replace: (to: unknown) => navigate(String(to)),
  reload: () => navigate(location.href, true),
  get href() {
    return location.href;
  },
  set href(to) {
    navigate(String(to));
  },
  get search() {
    return location.search;
  },
  set search(query) {
    navigate(`?${String(query).replace(/^\?/, "")}`);
  },
};

/** What a script gets where it would navigate. Its own variable named "location" stays what it is. */
export function locationAt(value: unknown): unknown {
  return value === location ? standIn : value;
}
