import { expect, test } from "vitest";
import { Mirror } from "./mirror";

function recorder() {
  const log: string[] = [];
  const reads: { resolve(snapshot: string): void; reject(error: string): void }[] = [];
  const mirror = new Mirror<string>({
    async read() {
      const snapshot = await new Promise<string>((resolve, reject) => reads.push({ resolve, reject }));
      return () => log.push(snapshot);
    },
    apply: (event) => log.push(event),
    fail: (error) => log.push(`failed: ${error}`),
  });
  return { log, reads, mirror };
}

test("an event that overtakes a snapshot is applied after it", async () => {
  const { log, reads, mirror } = recorder();
  const refreshed = mirror.refresh();
  mirror.push("early");
  reads[0]?.resolve("snapshot");
  await refreshed;
  mirror.push("late");
  expect(log).toEqual(["snapshot", "early", "late"]);
});

test("only the newest of two reads counts", async () => {
  const { log, reads, mirror } = recorder();
  const [first, second] = [mirror.refresh(), mirror.refresh()];
  reads[1]?.resolve("new");
  await second;
  reads[0]?.reject("old");
  await first;
  expect(log).toEqual(["new"]);
});
