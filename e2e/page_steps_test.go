package e2e

import (
	"fmt"
	"slices"
	"strings"

	"bobbin/e2e/internal/browser"
)

var pageStepTests = pageTests{
	"NativeSelect": nativeSelectGetsOneTrustedChange,
	"CustomSelect": customListsAreChosenFrom,
	"ListSelect":   listsOfOptionsGetTrustedClicks,
	"DropCover":    dropNeedsItsTargetUnderTheMouse,
	"InnerClick":   clickAvoidsTheHandlersInside,
	"Check":        checkSetsAState,
	"Dates":        datesAndRangesAreSet,
	"Press":        keysGoToTheFocus,
	"Hover":        hoverOpensAMenu,
	"Drag":         dragThatMovesNothingIsAnError,
	"Wait":         waitFollowsThePage,
	"Dialogs":      dialogsWaitForAnAnswer,
	"Frames":       nestedCrossSiteFramesWork,
	"LostFrame":    frameThatGetsNoMouseIsResized,
	"LargePage":    largePageReportsNearAndFarChanges,
	"CodeBoxes":    codeIsSpreadOverItsBoxes,
	"PlainText":    findGivesPlainTextARef,
}

func nativeSelectGetsOneTrustedChange(a *pageAgent) {
	page := a.open(`<select aria-label="Size" onchange="report(this.value + ' ' + event.isTrusted)">
			<option>Small<option>Medium<option>Medium tall<option disabled>Huge<option value="xl">Énorme<option>+ Other</select>
		<select aria-label="Stubborn" onchange="this.selectedIndex = 0"><option>One<option>Two</select>`)
	size := page.ref("Size")
	a.act(choose(size, "Medium tall"), choose(size, "medium"), choose(size, "xl"), choose(size, "+ Other")).ok(`value="Énorme"`)
	a.act(choose(size, "Huge")).fails("is disabled")
	a.act(choose(size, "tall")).fails(`no option "tall". It has "Medium tall"`)
	a.act(choose(size, "Tiny")).fails(`no option "Tiny"`, `"Small"`)
	a.act(choose(page.ref("Stubborn"), "Two")).fails(`it shows "One"`)
	a.wantReports("Medium tall true", "Medium true", "xl true", "+ Other true")
}

func listsOfOptionsGetTrustedClicks(a *pageAgent) {
	page := a.open(`<form onchange="report([...event.target.selectedOptions].map(({ value }) => value) + ' ' + event.isTrusted)">
		<select aria-label="Toppings" multiple size="2"><option selected>Cheese<option>Olives<option>Ham<option>Leek<option>🌶 Chilli</select>
		<select aria-label="Crust" size="3"><option selected>Thin<optgroup label="More"><option>Thick</select></form>`)
	toppings := page.ref("Toppings")
	a.act(choose(toppings, "🌶 Chilli"), choose(toppings, "Olives"), choose(toppings, "Cheese"), choose(page.ref("Crust"), "Thick")).ok()
	a.wantReports("Cheese,🌶 Chilli true", "Cheese,Olives,🌶 Chilli true", "Thick true")
}

func customListsAreChosenFrom(a *pageAgent) {
	page := a.open(`<div><div><input id="city" role="combobox" aria-label="City"></div></div><ul id="list" role="listbox"></ul>
		<div><div><div role="combobox" aria-label="Deaf" tabindex="0" onclick="deaf.hidden = false">Pick</div></div></div>
		<ul id="deaf" role="listbox" hidden onclick="this.hidden = true"><li role="option">Lost</ul>
		<script>city.oninput = () => setTimeout(() => {
			list.innerHTML = '<li role="option">' + city.value + ' Airport<li role="option">' + city.value;
			list.onclick = ({ target }) => { report(city.value = target.textContent); list.innerHTML = "" };
		}, 300)</script>`)
	a.act(choose(page.ref("City"), "Lyon")).ok(`Chose option "Lyon"`)
	a.act(choose(page.ref("Deaf"), "Lost")).fails("does not show that choice")
	a.act(choose(page.ref("Deaf"), "Found")).fails(`it shows "Lost"`)
	a.wantReports("Lyon")
}

func checkSetsAState(a *pageAgent) {
	page := a.open(`<input id="box" type="checkbox" aria-label="Box" checked><input type="radio" aria-label="Only" checked><button>Plain</button>
		<div role="switch" aria-checked="false" onclick="this.ariaChecked = this.ariaChecked !== 'true'">Light</div>
		<div role="checkbox" aria-checked="false">Broken</div>`)
	a.act(step("check", page.ref("Box"), "checked", true)).ok("was checked already")
	a.wantTouched()
	a.act(step("check", page.ref("Box"), "checked", false), step("check", page.ref("Light"), "checked", true)).ok(`~ switch "Light"`)
	a.wantInPage("box.checked", "false")
	a.act(step("check", page.ref("Broken"), "checked", true)).fails("left it unchecked")
	a.act(step("check", page.ref("Only"), "checked", false)).fails("cannot be unchecked")
	a.act(step("check", page.ref("Plain"), "checked", true)).fails("is not a checkbox")
}

func datesAndRangesAreSet(a *pageAgent) {
	page := a.open(`<form onchange="report(event.target.value + ' ' + event.isTrusted)" oninput="heard.push(event.target.value)"><input aria-label="Day" type="date" max="2027-01-01"><input aria-label="Hour" type="time">
		<input aria-label="Volume" type="range" step="10"><input aria-label="Start" type="datetime-local"><input aria-label="Week" type="week">
		<input aria-label="Keyless" type="month" onkeydown="return false"></form><script>const heard = []</script>`)
	a.act(typeInto(page.ref("Day"), "03/04/2026")).fails("such as 2026-03-31")
	a.act(typeInto(page.ref("Volume"), "35")).fails("range and step")
	a.act(typeInto(page.ref("Day"), "2026-04-03"), typeInto(page.ref("Hour"), "09:05"), typeInto(page.ref("Volume"), "30")).ok()
	a.act(typeInto(page.ref("Day"), "2030-01-01")).fails("rejects that value")
	a.act(typeInto(page.ref("Day"), "2026-01-31"), typeInto(page.ref("Volume"), "100"), typeInto(page.ref("Start"), "2026-12-31T23:59"),
		typeInto(page.ref("Week"), "2026-W14"), typeInto(page.ref("Keyless"), "2026-05")).ok()
	a.wantInPage("heard", "2026-04-03,09:05,30,2030-01-01,2026-01-31,100,2026-12-31T23:59,2026-W14,2026-05")
	a.wantReports("2026-04-03 true", "09:05 true", "30 true", "2030-01-01 true", "2026-01-31 true", "100 true",
		"2026-12-31T23:59 true", "2026-W14 true", "2026-05 false")
}

func keysGoToTheFocus(a *pageAgent) {
	page := a.open(`<input id="first" aria-label="First" value="ab"><button onclick="report('second')">Second</button>
		<script>addEventListener("keydown", (event) => event.ctrlKey && event.key === "k" && report("shortcut " + event.isTrusted))</script>`)
	press := func(key string) pageArgs { return pageArgs{"do": "press", "key": key} }
	a.act(press("ctrl+K"), step("press", page.ref("First"), "key", "End"), press("Backspace"), press("é"), press("Tab"), press("Enter")).
		ok(`moved the focus to button "Second"`)
	a.wantInPage("first.value", "aé")
	a.act(press("Control+v")).fails("clipboard")
	a.act(press("Hello")).fails("is not a key")
	a.wantReports("shortcut true", "second")
}

func hoverOpensAMenu(a *pageAgent) {
	page := a.open(`<style>nav:not(:hover) button { display: none }</style><nav><a href="#">Account</a><button onclick="report('out')">Leave</button></nav>`)
	a.act(clickOn(a.act(pageArgs{"do": "hover", "ref": page.ref("Account")}).ok(`+ button "Leave"`).ref("Leave"))).ok()
	a.wantReports("out")
}

func dragThatMovesNothingIsAnError(a *pageAgent) {
	page := a.open(`<p draggable="true">Card</p><button>Wall</button><p style="cursor: grab">Stuck</p>
		<p style="margin-top: 2000px" ondragover="event.preventDefault()" ondrop="report('dropped')">Far bin</p>`)
	a.act(step("drag", page.ref("Card"), "toRef", page.ref("Wall"))).fails("nothing there takes a drop")
	a.act(step("drag", page.ref("Stuck"), "toRef", page.ref("Wall"))).fails("nothing changed")
	a.act(step("drag", page.ref("Card"), "toRef", page.ref("Far bin"))).ok()
	a.wantReports("dropped")
}

func dropNeedsItsTargetUnderTheMouse(a *pageAgent) {
	page := a.open(`<style>p { height: 60px; margin: 0 } div { position: absolute; left: 0; right: 0; height: 60px }</style>
		<body style="margin: 0" ondragover="event.preventDefault()" ondrop="report(event.target.textContent.trim())">
		<p draggable="true">Card</p><p ondragover="">Inbox</p><p ondragover="" ondragenter="late.hidden = false">Archive</p>
		<p onclick="report('opened')">Note</p>
		<div style="top: 60px">Trash</div><div id="late" style="top: 120px" hidden>Spam</div>`)
	a.act(step("drag", page.ref("Card"), "toRef", page.ref("Inbox"))).fails(`covered by a "div" element that says "Trash"`)
	a.act(step("drag", page.ref("Card"), "toRef", page.ref("Archive"))).fails(`"Spam"`, "not dropped")
	a.act(step("drag", page.ref("Note"), "toRef", page.ref("Inbox"))).fails(`"Trash"`, "not dropped")
	a.wantReports()
}

func clickAvoidsTheHandlersInside(a *pageAgent) {
	page := a.open(`<style>div { display: flex; width: 300px } span, button { flex: 1 }</style>
		<div onclick="report('row')"><span>Order</span><span onclick="event.stopPropagation(); report('cancel')">Cancel</span><span>7</span></div>
		<div onclick="report('card')" aria-label="Card"><button onclick="report('delete')">Delete</button></div>
		<button onclick="report('send')"><span onclick="report('icon')">Send</span></button>`)
	a.act(clickOn(page.ref("Order"))).ok()
	a.act(clickOn(page.ref(`clickable "Card"`))).fails(`covered by button "Delete"`)
	a.act(clickOn(page.ref("Send"))).ok()
	a.wantTouched("mousedown span", "click span", "mousedown span", "click span")
	browser.Eventually(a.t, "the reports", func() error {
		if got := slices.Sorted(slices.Values(a.site.reports())); !slices.Equal(got, []string{"icon", "row", "send"}) {
			return fmt.Errorf("they are %q", got)
		}
		return nil
	})
}

func waitFollowsThePage(a *pageAgent) {
	page := a.open(`<p id="state">Idle</p><button onclick="state.textContent = 'Working'; setTimeout(() => state.innerHTML = 'Your <a href=#>report</a> is ready', 900)">Go</button>`)
	a.act(clickOn(page.ref("Go")), pageArgs{"do": "wait", "gone": "Working"}, pageArgs{"do": "wait", "text": "your report is ready"}).ok(`+ link "report"`)
}

func dialogsWaitForAnAnswer(a *pageAgent) {
	page := a.open(`<button onclick="alert('Saved')">Alert</button><button onclick="report(confirm('Sure?') && confirm('Really?'))">Confirm</button>
		<p id="name0"></p><button onclick="name0.textContent = prompt('Name?')">Prompt</button><a href="/page?left">Leave</a>`)
	answer := func(accept bool) pageArgs { return pageArgs{"do": "dialog", "accept": accept} }
	a.act(answer(true)).fails("No dialog is open")
	a.act(clickOn(page.ref("Alert"))).ok(`alert "Saved"`)
	a.act(clickOn(page.ref("Confirm")), clickOn(page.ref("Alert"))).fails("Step 1 was done", `dialog "Sure?"`)
	a.read(pageArgs{}).fails(`"Sure?"`)
	a.act(answer(true), answer(false)).ok("Dismissed the dialog", `dialog "Really?"`)
	a.act(clickOn(page.ref("Prompt")), pageArgs{"do": "dialog", "accept": true, "text": "Zoë"}).ok(`+ text "Zoë"`)
	a.act(pageArgs{"do": "download", "ref": page.ref("Prompt")}).fails("nothing was saved", `dialog "Name?"`)
	a.act(answer(false)).ok()
	a.wantReports("false")

	a.inPage("onbeforeunload = (event) => event.preventDefault()")
	a.call("page_open", pageArgs{"url": a.site.url + "/page?left", "tab": page.number("Tab ")}).fails("unsaved changes")
	a.act(clickOn(page.ref("Leave")), answer(false)).ok("Leave this page?")
	a.wantInPage("location.search", "")
	a.act(clickOn(page.ref("Leave")), answer(true)).ok("A new page loaded", "?left")
}

func nestedCrossSiteFramesWork(a *pageAgent) {
	inner := a.site.page("/inner", `<div style="height: 400px"></div><input aria-label="Code" onchange="report(this.value)">
		<button onclick="this.outerHTML = '<p>Paid'; parent.parent.postMessage('paid', '*')">Pay</button>`)
	middle := a.site.across(a.site.page("/middle", `<h2>Card</h2><div id="host"></div>
		<script>host.attachShadow({ mode: "closed" }).innerHTML = '<iframe title="Bank" style="padding: 7px" src="`+inner+`"></iframe>'</script>`))
	page := a.open(`<p id="state" style="margin-bottom: 1200px">Open</p><script>onmessage = ({ data }) => state.textContent = data</script>
		<iframe title="Checkout" style="height: 260px; width: 400px; transform: scale(0.8)" src="` + middle + `"></iframe>
		<iframe hidden srcdoc="Unseen"></iframe><iframe title="Note" srcdoc="<button>Local</button>"></iframe>
		<div id="cover" hidden style="position: fixed; inset: 0">Wait</div>`)
	page.ok("\n  heading \"Card\"\n  frame \"Bank\"", "\n    textbox \"Code\"", `  button "Local"`).omits("Unseen")
	a.read(pageArgs{"view": "text"}).ok("## Card")
	a.inPage("cover.hidden = false")
	a.act(clickOn(page.ref("Pay"))).fails(`covered by a "div" element that says "Wait"`)
	a.inPage("cover.hidden = true")
	a.act(typeInto(page.ref("Code"), "42"), clickOn(page.ref("Pay")), clickOn(page.ref("Local"))).ok(`+ text "Paid"`, `+ text "paid"`)
	a.wantReports("42")
	a.wantTouched()
}

// Chromium loses a frame only now and then, when its GPU process stalls. This one acts as if it were lost.
func frameThatGetsNoMouseIsResized(a *pageAgent) {
	inner := a.site.across(a.site.page("/inner", `<button onclick="report('paid')">Pay</button><script>
		let lost = true;
		addEventListener("pointermove", (event) => lost && event.stopImmediatePropagation(), true);
		onmessage = () => (lost = false)</script>`))
	page := a.open(`<iframe title="Bank" src="` + inner + `"></iframe><script>
		onresize = () => innerHeight > window.first && frames[0].postMessage("found", "*")</script>`)
	a.inPage("first = innerHeight")
	a.act(clickOn(page.ref("Pay"))).ok("Clicked")
	a.wantReports("paid")
	a.waitInPage("innerHeight === first")
}

func largePageReportsNearAndFarChanges(a *pageAgent) {
	var rows strings.Builder
	for row := range 2000 {
		fmt.Fprintf(&rows, "<p>Row <b>%d</b>", row)
	}
	page := a.open(`<button onclick="this.after('Near'); far.append('Far'); ask.showModal()">Go</button><div>` + rows.String() + `</div>
		<div id="far">End <dialog id="ask"><button>Fine</button></dialog></div><div style="position: fixed; bottom: 0"><button>Accept cookies</button></div>`)
	page.ok("of many", "in front of the page:\nbutton \"Accept cookies\"").omits("Row 1999")
	a.act(clickOn(page.ref("Go"))).ok(`+ text "Near"`, "Far", `+ button "Fine"`).omits("Row")
}

func findGivesPlainTextARef(a *pageAgent) {
	a.open(`<p>Before<div id="plain">Looks like text</div><script>plain.addEventListener("click", () => report("heard"))</script>`)
	a.act(clickOn(a.read(pageArgs{"find": "looks like"}).ref("Looks"))).ok()
	a.wantReports("heard")
}

func codeIsSpreadOverItsBoxes(a *pageAgent) {
	page := a.open(`<p oninput="[...event.target.value].forEach((digit, at) => this.children[at].value = digit)"><input aria-label="Code"><input><input></p>`)
	a.act(typeInto(page.ref("Code"), "421")).ok()
}
