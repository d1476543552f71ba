package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"testing"

	"bobbin/e2e/internal/browser"
)

func TestPageCases(t *testing.T) { inOneBrowser(t, pageCases(t), pageReadTests, pageAppTests) }

func TestPageSteps(t *testing.T) {
	inOneBrowser(t, pageTests{"SignUp": signUpInASharedTab}, pageActTests, pageStepTests, pageFileTests)
}

func TestPageGuards(t *testing.T) {
	inOneBrowser(t, pageToolTests, pageAutoTests, pageJobTests, pagePermissionTests, pageScriptTests, pageCrashTests)
}

func inOneBrowser(t *testing.T, groups ...pageTests) {
	t.Parallel()
	b := browser.Launch(t)
	e := b.Connect()
	for _, group := range groups {
		group.run(t, b, e)
	}
}

func signUpInASharedTab(a *pageAgent) {
	a.share(a.site.page("/shop", `<form onsubmit="event.preventDefault(); report(email.value); this.outerHTML = '<p>Thank you</p>'">
		<label>Email <input id="email" type="email"></label> <button>Sign up</button></form>`))
	page := a.read(pageArgs{}).ok()
	a.act(typeInto(page.ref("Email"), "ada@example.org"), clickOn(page.ref("Sign up"))).ok("All 2 steps were done.", `+ text "Thank you"`)
	a.wantReports("ada@example.org")
}

type pageCase struct {
	Name, Page string
	Steps      []pageArgs
	Expect     struct{ Reports []string }
}

func pageCases(t *testing.T) pageTests {
	var cases []pageCase
	data, err := os.ReadFile("testdata/page-cases/cases.json")
	if err == nil {
		err = json.Unmarshal(data, &cases)
	}
	if err != nil {
		t.Fatal(err)
	}
	tests := pageTests{}
	for _, c := range cases {
		tests[c.Name] = c.play
	}
	return tests
}

func (c pageCase) play(a *pageAgent) {
	first := a.call("page_open", pageArgs{"url": a.site.url + "/" + c.Page}).ok()
	for _, given := range c.Steps {
		result := a.playStep(maps.Clone(given), first)
		if given["fails"] == true {
			result.fails()
		} else {
			result.ok()
		}
		// The patterns are JavaScript's.
		for field, wanted := range map[string]bool{"says": true, "omits": false} {
			if pattern, has := given[field]; has && browser.Eval[bool](a.e.Page, "RegExp("+browser.Literal(pattern)+").test("+browser.Literal(result.text)+")") != wanted {
				a.t.Errorf("The result breaks the rule that it %s %q.", field, pattern)
			}
		}
	}
	a.wantReports(c.Expect.Reports...)
}

// playStep turns a case's names for elements and files into refs and paths.
func (a *pageAgent) playStep(step pageArgs, first pageResult) pageResult {
	if step["do"] == "read" {
		return a.read(pageArgs{})
	}
	if target, named := step["target"].(string); named {
		if step["stale"] != true {
			first = a.read(pageArgs{}).ok()
		}
		step["ref"] = first.ref(target)
	}
	if to, named := step["to"].(string); named && step["do"] == "drag" {
		step["toRef"] = first.ref(to)
		delete(step, "to")
	}
	if file, has := step["file"].(pageArgs); has {
		a.writeFile(fmt.Sprint(file["name"]), fmt.Sprint(file["text"]))
		step["paths"] = []any{file["name"]}
	}
	for _, field := range []string{"target", "stale", "fails", "says", "omits", "file"} {
		delete(step, field)
	}
	return a.act(step)
}
