package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"testing"

	"bobbin/e2e/internal/browser"
)

func TestPages(t *testing.T) {
	t.Parallel()
	b := browser.Launch(t)
	e := b.Connect()
	t.Run("TimeLimit", func(t *testing.T) { pageTimeLimit(t, b.With(t), e.With(t)) })
	t.Run("SharedTab", func(t *testing.T) { pageTests{"SignUp": signUpInASharedTab}.run(t, b, e) })
	t.Run("Cases", func(t *testing.T) { pageCases(t).run(t, b, e) })
	t.Run("Read", func(t *testing.T) { pageReadTests.run(t, b, e) })
	t.Run("Act", func(t *testing.T) { pageActTests.run(t, b, e) })
	t.Run("Steps", func(t *testing.T) { pageStepTests.run(t, b, e) })
	t.Run("Files", func(t *testing.T) { pageFileTests.run(t, b, e) })
	t.Run("Apps", func(t *testing.T) { pageAppTests.run(t, b, e) })
	t.Run("Tools", func(t *testing.T) { pageToolTests.run(t, b, e) })
	t.Run("Auto", func(t *testing.T) { pageAutoTests.run(t, b, e) })
	t.Run("Jobs", func(t *testing.T) { pageJobTests.run(t, b, e) })
	t.Run("Permission", func(t *testing.T) { pagePermissionTests.run(t, b, e) })
	t.Run("Crash", func(t *testing.T) { pageCrashTests.run(t, b, e) })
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
