package browser

import (
	"errors"
	"fmt"

	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// aim gives the centre of an element or text node, or throws if a user could not click it now.
// The page may still shift before the press arrives, so a press that would land elsewhere is swallowed.
const aim = `async function () {
	const element = this.nodeType === Node.TEXT_NODE ? this.parentElement : this;
	const range = new Range();
	range.selectNode(this);
	const centre = () => {
		const [box] = (this === element ? element : range).getClientRects();
		if (!box) throw "it is hidden";
		return [box.x + box.width / 2, box.y + box.height / 2];
	};
	const isUnder = (hit) => element.contains(hit) || hit?.closest("label")?.control === element;
	const hitAt = (point) => element.getRootNode().elementFromPoint?.(...point);
	element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
	const before = centre();
	await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
	const point = centre();
	if (String(point) !== String(before)) throw "it is moving";
	if (element.closest(":disabled, [aria-disabled=true]")) throw "it is disabled";
	if (!isUnder(hitAt(point))) {
		const cover = hitAt(point)?.outerHTML.slice(0, 200);
		element.scrollIntoView({ block: "center", behavior: "instant" });
		throw "it is covered by " + cover;
	}
	const guard = (this.pressGuard = new AbortController());
	for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
		addEventListener(type, (event) => {
			const due = type === "pointerdown" || (type === "pointerup" && element.checkVisibility());
			guard.missed ||= due && !isUnder(hitAt(point));
			if (guard.missed) event.preventDefault(), event.stopImmediatePropagation();
		}, { capture: true, signal: guard.signal });
	}
	return point;
}`

const missed = `function () {
	this.pressGuard.abort();
	return this.pressGuard.missed === true;
}`

func (p *Page) click(what string, find func() (runtime.RemoteObjectID, error)) {
	p.t.Helper()
	p.Activate()
	Eventually(p.t, fmt.Sprintf("%q to be clickable", what), func() error {
		element, err := find()
		if err != nil {
			return err
		}
		point, err := callOn[[2]float64](p, element, aim)
		if err != nil {
			return err
		}
		p.Do(chromedp.MouseEvent("mouseMoved", point[0], point[1]), chromedp.MouseClickXY(point[0], point[1]))
		// An error here means that the click took the document away.
		if moved, _ := callOn[bool](p, element, missed); moved {
			return errors.New("it moved from under the pointer")
		}
		return nil
	})
}
