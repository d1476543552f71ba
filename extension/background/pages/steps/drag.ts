import type { Protocol } from "devtools-protocol";
import type { Point } from "../../../page/protocol";
import type { Target } from "../../../page/target";
import { failure } from "../call";
import { outward } from "../frames";
import { locate } from "../refs";
import { Declined, DocumentGone } from "../script";
import { hoverOver, mouseButton } from "./mouse";
import { deliver, missed, type Stage, type Step, type StepKind } from "./step";

const MOVES = 8;
/** Past the distance at which pages and the browser take a press for a drag. */
const LIFT = 8;

type Dragged = Target & { onto: Target; to: number };

export const drag: StepKind<Step & { toRef: string }, Dragged> = {
  async inspect({ script, id }, { toRef }) {
    const { document, id: to } = await locate(script.run, toRef, script.tab.number);
    if (document !== script.document) throw failure("A drag must start and end in the same page or frame.");
    return { ...(await script.ask("inspectDrag", { id, to })), to };
  },

  propose: (target) => ({ action: `Drag ${target.label} onto ${target.onto.label}` }),

  async perform(stage) {
    const { scene, script, id, target } = stage;
    const { session } = scene;
    const { point, outer } = await hoverOver(stage);
    await stage.permitted();
    await script.ask("armDrag", { id, point });
    scene.remains = "it was not dropped";
    const mouse = new DraggingMouse(stage, outer);
    await session.send("Input.setInterceptDrags", { enabled: true });
    try {
      if (!(await deliver(stage, `Pressed ${target.mention}`, () => mouseButton(stage, "mousePressed", outer, "left"))))
        throw missed(stage);
      await mouse.moveTo({ x: outer.x, y: outer.y + LIFT }, 2);
      const obstacle = await carry(stage, mouse, point);
      if (obstacle) {
        await script.ask("abandonDrag");
        await mouse.putBack(outer);
        await scene.settle();
        return { done: `Picked up ${target.mention}`, fault: `it was not dropped: ${obstacle.replace(/\.$/, "")}` };
      }
      scene.done = `Dragged ${target.mention} onto ${target.onto.mention}`;
      scene.remains = undefined;
      await mouse.drop();
    } finally {
      void mouse.cancel();
      session.command("Input.setInterceptDrags", { enabled: false }).catch(() => {});
    }
    await scene.settle();
    const refused = mouse.isNative && (await script.askIfThere("wasDropped")) === false;
    return {
      done: scene.done,
      fault: refused ? "nothing there takes a drop" : undefined,
      ifUnanswered: "nothing changed",
    };
  },
};

/** Moves the mouse onto the destination, or else says what is in the way. */
async function carry({ script }: Stage, mouse: DraggingMouse, from: Point): Promise<string | undefined> {
  try {
    const point = await script.ask("dropPoint", { from });
    await mouse.moveTo((await outward(script, point)).at(-1)?.point ?? point, MOVES);
    // The browser drops on whatever is on top, while a page that drags by itself may look through that.
    if (mouse.isNative) await script.ask("requireUncovered", point);
    return undefined;
  } catch (error) {
    if (!(error instanceof Declined) || error instanceof DocumentGone) throw error;
    return error.message;
  }
}

/** Moves with the button down. If the browser's own drag and drop begins, the moves become its events. */
class DraggingMouse {
  #data: Protocol.Input.DragData | undefined;
  #entered = false;
  #ended = false;

  constructor(
    private readonly stage: Stage,
    private at: Point,
  ) {
    stage.scene.session.onEvent = (event) => {
      if (event.method === "Input.dragIntercepted") this.#data = event.params.data;
      return false;
    };
  }

  get isNative(): boolean {
    return this.#data !== undefined;
  }

  async moveTo(end: Point, moves: number): Promise<void> {
    const start = this.at;
    // One more at the end, since a page learns where the mouse is a frame late.
    for (let move = 1; move <= moves + 1; move++) {
      const share = Math.min(move / moves, 1);
      this.at = { x: start.x + (end.x - start.x) * share, y: start.y + (end.y - start.y) * share };
      await this.#move();
      await this.stage.script.ask("nextFrame");
    }
  }

  async #move(): Promise<unknown> {
    const [{ session }, data] = [this.stage.scene, this.#data];
    if (!data)
      return session.send("Input.dispatchMouseEvent", { type: "mouseMoved", ...this.at, button: "left", buttons: 1 });
    if (!this.#entered) await session.send("Input.dispatchDragEvent", { type: "dragEnter", ...this.at, data });
    this.#entered = true;
    return session.send("Input.dispatchDragEvent", { type: "dragOver", ...this.at, data });
  }

  async drop(): Promise<void> {
    this.#ended = true;
    if (this.#data)
      await this.stage.scene.session.send("Input.dispatchDragEvent", { type: "drop", ...this.at, data: this.#data });
    else await mouseButton(this.stage, "mouseReleased", this.at, "left");
  }

  /** Ends the drag with no drop, or else with one where it began. */
  async putBack(start: Point): Promise<void> {
    if (!this.#data) await this.moveTo(start, 2);
    await this.stage.scene.run.step(() => this.cancel());
  }

  /** Never leaves the button down. */
  async cancel(): Promise<void> {
    if (this.#ended) return;
    this.#ended = true;
    const { session } = this.stage.scene;
    const release = { type: "mouseReleased", ...this.at, button: "left", clickCount: 1 } as const;
    // Only a drop ends an intercepted drag. With no operation allowed, and outside the page, nothing can take it.
    const data = this.#data && { ...this.#data, dragOperationsMask: 0 };
    await (data
      ? session.command("Input.dispatchDragEvent", { type: "drop", x: -1, y: -1, data })
      : session.command("Input.dispatchMouseEvent", release)
    ).catch(() => {});
  }
}
