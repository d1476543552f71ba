import type { Protocol } from "devtools-protocol";
import type { Point } from "../../../page/protocol";
import type { Target } from "../../../page/target";
import { failure } from "../call";
import { outward } from "../frames";
import { locate } from "../refs";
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
      const destination = async () =>
        (await outward(script, await script.ask("dropPoint", { from: point }))).at(-1)?.point ?? outer;
      await mouse.moveTo({ x: outer.x, y: outer.y + LIFT }, 2);
      await mouse.moveTo(await destination(), MOVES);
      scene.done = `Dragged ${target.mention} onto ${target.onto.mention}`;
      scene.remains = undefined;
      await mouse.drop();
    } finally {
      mouse.cancel();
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

  /** Never leaves the button down. */
  cancel(): void {
    if (this.#ended) return;
    const { session } = this.stage.scene;
    const release = { type: "mouseReleased", ...this.at, button: "left", clickCount: 1 } as const;
    (this.#data ? session.command("Input.cancelDragging") : session.command("Input.dispatchMouseEvent", release)).catch(
      () => {},
    );
  }
}
