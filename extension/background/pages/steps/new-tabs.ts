// Keeps the tabs that a page opens from loading, so that a download's address is requested only once.
// The debugger cannot be on such a tab before its first request has left.
import type { Navigations } from "../navigation";

/** A tab's rule has this id plus the tab's. The ids below it are for other rules. */
const FIRST_RULE = 100;
const MOST_RULES = 1_000_000_000;
const BLOCKED = "net::ERR_BLOCKED_BY_CLIENT";

const rules = chrome.declarativeNetRequest;

/** Holds back new tabs of the site at `origin` while work runs. Those that it leaves open then load. */
export async function holdingNewTabs<T>(
  { tabId, origin, navigations }: { tabId: number; origin: string; navigations: Navigations },
  work: () => Promise<T>,
): Promise<T> {
  const host = URL.parse(origin)?.hostname;
  if (!host) return work();
  const id = FIRST_RULE + (tabId % MOST_RULES);
  const old = (await chrome.tabs.query({})).flatMap((tab) => tab.id ?? []);
  const condition: chrome.declarativeNetRequest.RuleCondition = {
    initiatorDomains: [host],
    resourceTypes: ["main_frame"],
    requestMethods: ["get"],
    excludedTabIds: old,
  };
  await rules.updateSessionRules({ removeRuleIds: [id], addRules: [{ id, condition, action: { type: "block" } }] });
  try {
    return await work();
  } finally {
    await rules.updateSessionRules({ removeRuleIds: [id] });
    for (const held of navigations.failedWith(BLOCKED).filter((each) => !old.includes(each)))
      await chrome.tabs.reload(held).catch(() => {});
  }
}

/** Removes the rules that a stopped service worker left. */
export async function releaseNewTabs(): Promise<void> {
  const left = (await rules.getSessionRules()).filter(({ id, action }) => id >= FIRST_RULE && action.type === "block");
  if (left.length > 0) await rules.updateSessionRules({ removeRuleIds: left.map(({ id }) => id) });
}
