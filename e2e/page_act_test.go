package e2e

import (
	"net/http"
	"time"
)

var pageActTests = pageTests{
	"Clicks":            kindsOfClick,
	"RefusedTargets":    refusedTargetsAreNotTouched,
	"LastMoment":        inputIsHeldBackAtTheLastMoment,
	"ClicksThatFail":    clicksThatDoNothingAreErrors,
	"AwkwardTargets":    awkwardTargetsAreReached,
	"Typing":            typingReplacesTheValue,
	"RejectedValues":    rejectedValuesAreErrors,
	"Enter":             enterSubmits,
	"StepsStop":         stepsStopAtTheFirstFailure,
	"Changes":           resultSaysWhatChanged,
	"EditorThatAppends": editorThatAppendsIsCaught,
}

func kindsOfClick(a *pageAgent) {
	ref := a.open(`<button id="b">Go</button><script>
		const heard = [];
		for (const type of ["click", "dblclick", "contextmenu", "auxclick"]) {
			b.addEventListener(type, (event) => event.isTrusted && heard.push(type + event.button));
		}</script>`).ref("Go")
	a.act(clickOn(ref), pageArgs{"do": "click", "ref": ref, "count": 2}, pageArgs{"do": "click", "ref": ref, "button": "middle"}).
		ok("1. Clicked", "2. Double-clicked", "3. Middle-clicked", "Nothing visible has changed")
	a.wantInPage("heard.splice(0)", "click0,click0,click0,dblclick0,auxclick1")
	a.act(pageArgs{"do": "click", "ref": ref, "button": "right"}).ok("Right-clicked")
	a.wantInPage(`heard.includes("contextmenu2")`, "true")
	a.act(clickOn(ref)).ok()
}

func refusedTargetsAreNotTouched(a *pageAgent) {
	page := a.open(`<div style="position: relative"><button>Covered</button><input aria-label="Beneath">
			<div style="position: absolute; inset: 0; background: white">Cookies?</div></div>
		<button disabled>Off</button><fieldset disabled><input aria-label="Fenced"></fieldset><button aria-disabled="true">Greyed</button>
		<button id="gone">Detached</button><button id="swap">Save</button><button id="hide">Hidden</button>
		<input aria-label="Fixed" readonly><input aria-label="Line"><select aria-label="Size"></select>
		<div id="host"></div><script>host.attachShadow({ mode: "open" }).innerHTML = '<div inert><button>Inert</button></div>'</script>`)
	a.inPage(`[gone.remove(), swap.textContent = "Delete", hide.hidden = true]`)
	for _, test := range []struct {
		step   pageArgs
		reason string
	}{
		{clickOn(page.ref("Covered")), `is covered by a "div" element that says "Cookies?"`},
		{typeInto(page.ref("Beneath"), "x"), "is covered by"},
		{clickOn(page.ref("Off")), "is disabled"},
		{typeInto(page.ref("Fenced"), "x"), "is disabled"},
		{clickOn(page.ref("Greyed")), "is disabled"},
		{clickOn(page.ref("Inert")), "is disabled"},
		{clickOn(page.ref("Detached")), "is no longer on the page"},
		{clickOn(page.ref("Save")), `it is now button "Delete"`},
		{clickOn(page.ref("Hidden")), "is hidden now"},
		{typeInto(page.ref("Fixed"), "x"), "is read-only"},
		{typeInto(page.ref("Line"), "a\nb"), "holds one line"},
		{typeInto(page.ref("Covered"), "x"), "does not take text"},
		{clickOn(page.ref("Size")), `Use the step "select"`},
	} {
		a.act(test.step).fails(test.reason)
	}
	a.wantTouched()
}

func inputIsHeldBackAtTheLastMoment(a *pageAgent) {
	page := a.open(`<button onmouseover="this.textContent = 'Buy'">Look</button>
		<button id="late">Save</button>
		<input aria-label="Name" onfocus="other.focus()"><input id="other" aria-label="Other">
		<script>
			// This runs after every check of the service worker's, as the input arrives.
			addEventListener("pointerdown", () => late.textContent = "Delete", true);
		</script>`)
	a.act(clickOn(page.ref("Look"))).fails(`it is now button "Buy"`)
	a.act(clickOn(page.ref("Save"))).fails("the input was held back")
	a.act(typeInto(page.ref("Name"), "Ada")).fails("did not take the focus")
	a.wantTouched()
}

func clicksThatDoNothingAreErrors(a *pageAgent) {
	page := a.open(`<label><input type="checkbox" onclick="return false">Agree</label>
		<form><input aria-label="Email" required><button>Send</button></form>
		<button onmousedown="this.style.marginLeft = '300px'">Shy</button>
		<p><a href="/missing">Broken</a>`)
	a.act(clickOn(page.ref("Agree"))).fails("the page left it unchecked")
	a.act(clickOn(page.ref("Send"))).fails(`the form was not sent: the field "Email" says`)
	a.act(clickOn(page.ref("Shy"))).fails("it got only the press")
	a.act(clickOn(page.ref("Broken"))).fails("HTTP status 404")
}

func awkwardTargetsAreReached(a *pageAgent) {
	page := a.open(`<style>html { scroll-behavior: smooth }</style><body onclick="report(event.target.id)">
		<header style="position: fixed; inset: 0 0 auto; height: 80px; background: white">Header</header>
		<p style="margin-top: 100px; width: 9em">Words before <a id="wrapped" href="#a">a link that wraps</a> and after</p>
		<div id="row" onclick="" style="width: 200px; text-align: center">Row <button id="inner">Delete it</button></div>
		<div style="height: 50px; overflow: auto"><button id="boxed" style="margin-top: 500px">Boxed</button></div>
		<button id="redrawn" onclick="this.outerHTML = '<p>Redrawn'">Once</button>
		<button id="far" style="display: block; margin: 3000px 0">Far</button>`)
	a.act(clickOn(page.ref("Far")), clickOn(page.ref("wraps")), clickOn(page.ref("clickable")), clickOn(page.ref("Boxed")), clickOn(page.ref("Once"))).ok()
	a.wantReports("far", "wrapped", "row", "boxed", "redrawn")
}

func typingReplacesTheValue(a *pageAgent) {
	page := a.open(`<input id="line" aria-label="Line" value="old" onchange="report('changed to ' + this.value)">
		<textarea id="notes" aria-label="Notes">old</textarea>
		<input id="amount" aria-label="Amount" type="number" value="1"><input id="spare" aria-label="Spare" value="old">
		<div id="editor" aria-label="Editor" contenteditable><p>old<p>words</div>
		<input aria-label="Card" oninput="this.value = this.value.replace(/(\d{4})(?=\d)/g, '$1 ')">`)
	a.act(typeInto(page.ref("Line"), `"née" <b>`), typeInto(page.ref("Notes"), "one\r\ntwo"), typeInto(page.ref("Amount"), "12.5"),
		typeInto(page.ref("Spare"), ""), typeInto(page.ref("Editor"), "new text"), typeInto(page.ref("Card"), "12345678")).
		ok("4. Cleared", `which shows it as "1234 5678"`)
	a.wantInPage(`[line.value, notes.value, amount.value, spare.value, editor.innerText.trim()]`, "\"née\" <b>,one\ntwo,12.5,,new text")
	a.wantReports(`changed to "née" <b>`)
}

func rejectedValuesAreErrors(a *pageAgent) {
	page := a.open(`<form onsubmit="report('sent')"><input aria-label="Short" maxlength="3"><input aria-label="Amount" type="number">
		<input aria-label="Digits" oninput="this.value = this.value.replace(/\D/g, '')">
		<input aria-label="Locked" value="old" onbeforeinput="return false">
		<input aria-label="Secret" type="password" maxlength="4"><input aria-label="Mail" type="email">
		<input aria-label="Count" type="number" max="10"><input aria-label="Code" oninput="this.ariaInvalid = true">
		<button>Send</button></form>`)
	for _, test := range []struct{ field, text, reason string }{
		{"Short", "abcdef", `the field holds "abc"`},
		{"Amount", "many", `the field holds ""`},
		{"Digits", "1.5", `the field holds "15"`},
		{"Locked", "new", `the field holds "old"`},
		{"Secret", "plum-otter", "the field holds something else"},
		{"Mail", "nobody", "'@'"},
		{"Count", "11", "10"},
		{"Code", "x", "marks that value as invalid"},
	} {
		a.act(submitIn(page.ref(test.field), test.text)).fails(test.reason, "Enter was not pressed").omits("plum")
	}
	a.wantInPage(`touched.filter((input) => !input.startsWith("beforeinput"))`, "")
	a.wantReports()
}

func enterSubmits(a *pageAgent) {
	a.site.page("/results", `<h1>Results</h1>`)
	page := a.open(`<textarea aria-label="Chat"></textarea>
		<form><input aria-label="First"><input aria-label="Last" required><button>Go</button></form>
		<form action="/results"><input aria-label="Search" name="q"></form>`)
	a.act(submitIn(page.ref("Chat"), "Hello")).fails("only added a line")
	a.act(submitIn(page.ref("First"), "Ada")).fails(`the form was not sent: the field "Last"`)
	a.act(submitIn(page.ref("Search"), "tea & cake")).ok("pressed Enter", "A new page loaded", "/results?q=tea+%26+cake", `heading "Results"`)
}

func stepsStopAtTheFirstFailure(a *pageAgent) {
	page := a.open(`<button id="one" onclick="two.disabled = true">One</button><button id="two">Two</button><button id="three">Three</button>`)
	a.act(clickOn(page.ref("One")), pageArgs{"do": "click"}).fails("step 2", "Nothing was done")
	a.act(clickOn(page.ref("One")), clickOn(page.ref("Two")), clickOn(page.ref("Three"))).
		fails("Step 2 of 3 failed. Step 1 was done. Step 3 was not run.", "is disabled")
	a.wantTouched("mousedown one", "click one")
}

func resultSaysWhatChanged(a *pageAgent) {
	a.site.HandleFunc("/slow", func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(400 * time.Millisecond)
		_, _ = w.Write([]byte("Saved"))
	})
	a.site.page("/next", `<button onclick="report('next')">Next page</button>`)
	page := a.open(`<p>Unchanged</p><p id="old">Draft</p><input id="box" type="checkbox" aria-label="Done">
		<button onclick="fetch('/slow').then((r) => r.text()).then((text) => { old.outerHTML = '<h2>' + text + '</h2>'; box.checked = true })">Save</button>
		<button onclick="history.pushState(0, '', '/moved')">Route</button><a href="/next">Onward</a>`)
	a.act(clickOn(page.ref("Save"))).ok(`+ heading "Saved"`, `~ checkbox "Done" [`+page.ref("Done")+"] checked", `- text "Draft"`).omits("Unchanged")
	a.act(clickOn(page.ref("Route"))).ok(`~ page "Test" ` + a.site.url + "/moved").omits("Unchanged")
	next := a.act(clickOn(page.ref("Onward"))).ok("A new page loaded")
	a.act(clickOn(page.ref("Save"))).fails("old refs are void")
	a.act(clickOn(next.ref("Next page"))).ok()
	a.wantReports("next")
}

// This editor appends whatever is selected, so a second text cannot replace the first.
func editorThatAppendsIsCaught(a *pageAgent) {
	ref := a.call("page_open", pageArgs{"url": a.site.url + "/rich-editor.html"}).ref("Your reply")
	a.act(typeInto(ref, "One"), typeInto(ref, "Two")).fails("Step 2 of 2 failed", `the field holds "OneTwo"`)
}
