package e2e

import (
	"archive/zip"
	"bytes"
	"io"
	"strings"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

func (s *panelScene) zipFile(name string, files map[string]string) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for path, content := range files {
		out, _ := archive.Create(path)
		_, _ = io.WriteString(out, content)
	}
	if err := archive.Close(); err != nil {
		s.t.Fatal(err)
	}
	return s.userFile(name, packed.Bytes())
}

func panelEnquiries(s *panelScene) {
	s.begin(enginetest.Call("ask", `{"kind":"progress","text":"Comparing the trains","percent":40}`).
		And("ask", `{"kind":"choose","text":"Which train <b>suits</b> you?","options":["08:12, direct","09:40, with a change in Aachen and an hour to wait"]}`).
		And("ask", `{"kind":"form","text":"A few details for the booking.","fields":[{"name":"Nights","type":"number"},{"name":"Bicycle","type":"boolean"},
			{"name":"Meals","type":"choices","options":["Lunch","Supper"],"default":"Lunch"},{"name":"Wishes","type":"lines","optional":true}]}`).
		And("ask", `{"kind":"confirm","text":"Book it?"}`), enginetest.Say("Not booked."))
	s.send("Plan the trip")
	s.WaitText("Which train <b>suits</b> you?")
	s.Click("Answer")
	s.wantError("The answer is needed")
	s.Click("08:12, direct")
	s.look("ask-choose")
	s.Click("Answer")
	s.Type("Nights", "a few")
	s.Click("Bicycle")
	s.Click("Supper")
	s.Click("Lunch")
	s.Click("Answer")
	s.wantError("“Nights” must be a number")
	s.look("ask-form")
	s.Type("Nights", "2")
	s.Click("Threads")
	s.Run(`history.back()`)
	s.Click("Answer")
	s.Click("No")
	s.wantAnswer("Not booked.")
	s.wantParts(strings.Join(s.lastRequest().Results(), "\n"), `"08:12, direct"`, `{"Bicycle":true,"Meals":["Supper"],"Nights":2,"Wishes":null}`, "answered no")
	s.wantTexts(".turn-progress")
}

func panelPacks(s *panelScene) {
	defer func() {
		for _, pack := range browser.Call(s.engine, api.PacksList, api.Empty{}).Packs {
			browser.Call(s.engine, api.PacksRemove, api.PackRef{Pack: pack.Name})
		}
	}()
	mark := func(step int) enginetest.Reply {
		return enginetest.Call("checklist_mark", map[string]int{"step": step})
	}
	s.begin(enginetest.Call("checklist_plan", `{"steps":["Find the invoices","Add them up"]}`), mark(1), enginetest.Say("Found them."), mark(2), enginetest.Say("It is 42."))
	s.openSettings()
	s.WaitText("Its address") // That section comes late, and moves the link.
	s.ClickCSS(`a[href="#/packs"]`)
	s.WaitText("at your cost")
	s.look("packs-examples")
	s.Click("Install checklist")

	const skill = "\uFEFF---\r\nname: Tax <Letters>\r\ndescription: Use when: writing to the tax office.\r\nallowed-tools: Bash\r\n---\r\nBe brief."
	s.Upload("Add a zip", s.zipFile("bad.zip", map[string]string{"SKILL.md": skill, "../up": ""}))
	s.wantError(`"../up" leads outside the pack`)
	s.Upload("Add a zip", s.zipFile("skills-main.zip", map[string]string{
		"skills-main/office/tax/SKILL.md": skill, "skills-main/office/tax/form.txt": "", "__MACOSX/tax/._SKILL.md": "", "skills-main/template/SKILL.md": "",
	}))
	s.WaitText("skills-main/template")
	s.look("packs-collection")
	s.ClickCSS(".pack-collection button")
	s.ClickCSS(".pack-instructions summary")
	s.WaitText("Be brief.")
	s.look("packs-offer")
	s.Click("Install")
	s.wantTexts(".pack-collection .hint", "Installed", "skills-main/template")
	s.Click("Close")
	s.Click("tax-letters")
	s.WaitFor(`document.querySelectorAll(".pack-row [aria-checked=true]").length === 1`)
	s.look("packs-installed")
	s.Click("Actions for tax-letters")
	s.Click("Remove")
	s.confirm()
	s.wantTexts(".pack-row label", "checklist")

	s.Run(`location.hash = "#/new"`)
	s.Type("Message", "/che")
	s.WaitText("Agrees a plan")
	s.look("packs-suggested")
	s.PressEnter()
	s.wantDraft("/checklist ")
	s.send("/checklist Total my invoices")
	s.WaitText("The pack checklist asks")
	s.Click("Start")
	s.look("packs-question")
	s.Click("Answer")
	s.wantAnswer("It is 42.")
	s.WaitText("The pack checklist asked for another turn")
	s.look("packs-turn")
	s.fromMenu("Packs")
	s.WaitText("Unload")
	s.look("packs-loaded")
	s.Click("Unload checklist")
	s.WaitText("None is loaded.")
}
