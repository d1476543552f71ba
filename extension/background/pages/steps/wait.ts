import type { Room } from "../../../page/protocol";
import { quote } from "../../../page/text";
import type { Report } from "../call";
import { readDocument } from "../read";
import { Scene } from "../scene";
import { Declined, PageScript } from "../script";

const WAIT_MS = 15_000;
const GLANCE: Room = { chars: 1, bytes: 1 };

export async function wait(
  top: PageScript,
  { text, gone }: { text?: string; gone?: string },
  room: Room,
): Promise<Report> {
  const find = text ?? gone ?? "";
  await top.ask("httpStatus");
  // The debugger keeps a background tab's timers and frames running.
  return Scene.play({ script: top, top }, room, async (scene) => {
    const current = new PageScript(scene.run, top.tab);
    const began = Date.now();
    const isOver = async () => {
      try {
        // The outline breaks a sentence at its links, and the text has no names of controls.
        for (const view of ["outline", "text"] as const) {
          if ((await readDocument(current, { view, find, room: GLANCE }, 0)).matches > 0)
            return gone === undefined || undefined;
        }
        return gone !== undefined || undefined;
      } catch (error) {
        // The tab may be between two pages.
        if (!(error instanceof Declined)) throw error;
        return undefined;
      }
    };
    await scene.begin();
    scene.remains = "the wait was cut short";
    scene.done = `Waited for ${quote(find)}${gone === undefined ? "" : " to go"}`;
    if (!(await scene.run.poll(WAIT_MS, isOver, 100))) {
      const seconds = Math.round((Date.now() - began) / 1000);
      return {
        done: scene.done,
        fault: `after ${seconds} seconds it is ${gone === undefined ? "not on the page" : "still there"}`,
      };
    }
    if (gone !== undefined) return { done: `${quote(find)} is not on the page` };
    const shows = async (left: Room) => (await readDocument(current, { view: "outline", find, room: left }, 0)).text;
    return { done: `${quote(find)} is on the page`, shows };
  });
}
