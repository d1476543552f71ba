package cli_test

import (
	"os"
	"path/filepath"
	"testing"

	"bobbin/shared/enginetest"
)

func TestPacksAreManagedAtTheTerminal(t *testing.T) {
	p := newProject(t, map[string]string{
		"repo/skills/tax/SKILL.md": "---\nname: tax\ndescription: \"Writes \\e[2J letters.\"\n---\nBe brief.", "repo/skills/tax/form.txt": "",
		"repo/template/SKILL.md": "# Nothing",
	}, enginetest.Say("Done."))
	p.shows(p.want(1, "pack", "install", "repo").stderr, "--only", "  skills/tax\n  template")
	p.shows(p.want(1, "pack", "show", "repo/template/").stderr, "between two lines of ---")
	p.shows(p.want(3, "pack", "install", "repo", "--only", "tax").stderr, `Writes \x1b[2J letters.`, "Add a file to the thread", "give --yes")
	p.want(1, "pack", "export", "tax", "tax.zip")
	p.want(0, "pack", "install", "repo/skills/tax/SKILL.md", "--yes")
	p.want(0, "pack", "export", "tax", "tax.zip")
	p.want(0, "pack", "disable", "tax")
	p.shows(p.want(0, "pack").stdout, "disabled", "not installed")
	p.want(0, "pack", "remove", "tax")
	p.want(0, "pack", "install", "tax.zip", "--yes")
	p.shows(p.want(0, "pack", "show", "tax").stdout, "Be brief.")
	p.shows(p.want(0, "run", "/tax Write.").stderr, "Loaded the pack tax.")
	p.want(0, "pack", "unload", "tax", ".")
	p.want(0, "apply", "--yes")
	if _, err := os.Stat(filepath.Join(p.folder, ".packs")); err == nil {
		t.Error("The pack's files reached the user's folder.")
	}
}

func TestAPackAsksAtTheTerminal(t *testing.T) {
	p := newProject(t, nil, enginetest.Call("checklist_plan", `{"steps":["Wash"]}`), enginetest.Say("Later."),
		enginetest.Call("checklist_mark", `{"step":1}`), enginetest.Say("Washed."))
	p.want(0, "pack", "install", "checklist", "--yes")
	user := p.sit("run", "--no-folder", "/checklist Laundry")
	p.shows(user.await("3. Do not start"), "The pack checklist asks", "1. Wash")
	user.say("1")
	p.shows(user.await("Washed."), "[0%]", "The pack checklist asks you to go on", "[100%]")
	must(t, user.cmd.Wait())
}
