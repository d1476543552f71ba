import { computed, signal } from "@preact/signals";
import { Import, Pin, Search, Settings } from "lucide";
import { useRef, useState } from "preact/hooks";
import type { Status, ThreadSummary } from "../../../wasm/embed/api.gen";
import { isWithin } from "../../task-ids";
import { HostMark, isOutOfReach } from "../hosts";
import { ScriptsRow } from "../scripts/scripts-screen";
import { families, settings, threads, titleOf } from "../state/overview";
import { go, goBack, hrefOf, route, wide } from "../state/route";
import { unseen } from "../state/unseen";
import { describeFamily, describeTask } from "../tasks/family";
import { formatWhen } from "../text/dates";
import { count } from "../text/format";
import { Button } from "../ui/button";
import { Icon, Mark } from "../ui/icon";
import { Menu } from "../ui/menu";
import { Header, NewThreadButton } from "../ui/screen";
import { useShowMore } from "../ui/show-more";
import { importThread, isDamaged, threadMenu } from "./actions";
import { SearchResults } from "./search-results";

// It outlives the list, so that the way back from a hit leads to the other hits.
const query = signal("");

// A task is under its parent, unless that is out of sight, as on a host that is no longer paired.
const topThreads = computed(() => {
  const listed = new Set(threads.value.map(({ id }) => id));
  return threads.value.filter(({ parent }) => !parent || !listed.has(parent));
});

const statusWords: Record<Status, string> = {
  idle: "",
  running: "Working",
  waiting: "Needs your answer",
  stopped: "Stopped",
  interrupted: "Interrupted",
  failed: "Failed",
  moved: "Moved",
};

export function focusThreadSearch(words = ""): void {
  if (words) query.value = words;
  if (!wide.value) go({ screen: "threads" });
  requestAnimationFrame(() => document.querySelector<HTMLInputElement>(".thread-search input")?.select());
}

export function ThreadsScreen() {
  return (
    <>
      <Header title="Threads" back={goBack}>
        <NewThreadButton />
      </Header>
      <ThreadList />
    </>
  );
}

export function Sidebar() {
  return (
    <nav class="sidebar" aria-label="Threads">
      <div class="bar">
        <Mark />
        <strong class="grow">Bobbin</strong>
        <NewThreadButton />
      </div>
      <ThreadList />
    </nav>
  );
}

function ThreadList() {
  const words = query.value.trim();
  return (
    <>
      <search class="search thread-search" aria-label="Threads">
        <Icon of={Search} />
        <input
          type="search"
          aria-label="Search all threads"
          placeholder="Search all threads"
          value={query.value}
          onInput={(event) => {
            query.value = event.currentTarget.value;
          }}
        />
      </search>
      <div class="scroller list">{words ? <SearchResults query={words} /> : <Rows />}</div>
      <ScriptsRow />
      <div class="list-foot">
        <Button look="quiet" icon={Settings} onClick={() => go({ screen: "settings" })}>
          Settings
        </Button>
        <ImportButton />
      </div>
    </>
  );
}

function Rows() {
  const [shown, more] = useShowMore(topThreads.value);
  if (!settings.value) return null;
  if (shown.length === 0) return <p class="empty">No threads yet. Send a message to start one, or import one below.</p>;
  return (
    <>
      <ul>
        {shown.map((thread) => (
          <Branch key={thread.id} thread={thread} />
        ))}
      </ul>
      {more}
    </>
  );
}

/** Tasks that have ended are folded away, but for the one on screen. */
function Branch({ thread }: { thread: ThreadSummary }) {
  const [unfolded, setUnfolded] = useState(false);
  const at = route.value;
  const tasks = families.value.get(thread.id) ?? [];
  const folded = tasks.filter(({ id, ended }) => ended && !("thread" in at && isWithin(at.thread, id)));
  return (
    <li>
      <Row thread={thread} />
      {tasks.length > 0 && (
        <ul class="task-rows" aria-label={`Tasks of ${titleOf(thread)}`}>
          {tasks.map((task) => (unfolded || !folded.includes(task)) && <Branch key={task.id} thread={task} />)}
          {folded.length > 0 && (
            <li>
              <Button look="quiet" onClick={() => setUnfolded(!unfolded)}>
                {unfolded ? "Hide" : "Show"} {count(folded.length, "ended task")}
              </Button>
            </li>
          )}
        </ul>
      )}
    </li>
  );
}

function Row({ thread }: { thread: ThreadSummary }) {
  const at = route.value;
  const title = titleOf(thread);
  const trouble = isDamaged(thread) ? "Damaged" : "Cannot be saved";
  const done = unseen.value.has(thread.id) ? "New reply" : "";
  const away = thread.place === "host" && isOutOfReach(thread);
  const own = thread.parent ? describeTask(thread) : [statusWords[thread.status] || done, thread.status];
  const usual = thread.moving ? ["Moving", thread.status] : (describeFamily(families.value, thread) ?? own);
  const [status, look] = away ? ["Away", "waiting"] : thread.problem ? [trouble, "failed"] : usual;
  return (
    <div class="list-row">
      <a
        href={hrefOf({ screen: "thread", thread: thread.id })}
        aria-current={"thread" in at && at.thread === thread.id ? "page" : undefined}
      >
        <strong class="one-line" dir="auto">
          {title}
        </strong>
        <span class="hint row">
          {thread.pinned && (
            <span role="img" aria-label="Pinned">
              <Icon of={Pin} />
            </span>
          )}
          {thread.place === "host" && <HostMark />}
          {status && <span class={`status ${look}`}>{status}</span>}
          {thread.updated > 0 && formatWhen(thread.updated)}
        </span>
      </a>
      <Menu label={`Actions for ${title}`} items={() => threadMenu(thread)} />
    </div>
  );
}

function ImportButton() {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button look="quiet" icon={Import} onClick={() => picker.current?.click()}>
        Import
      </Button>
      <input
        ref={picker}
        type="file"
        accept=".bobbin"
        hidden
        onChange={({ currentTarget: input }) => {
          const file = input.files?.[0];
          input.value = "";
          if (file) void importThread(file);
        }}
      />
    </>
  );
}
