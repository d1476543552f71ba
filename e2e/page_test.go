package e2e

import (
	"encoding/json"
	"os"
	"regexp"
	"testing"

	"bobbin/e2e/internal/browser"
)

func TestPages(t *testing.T) {
	b := browser.Launch(t)
	e := b.Connect()
	t.Run("TimeLimit", func(t *testing.T) { pageTimeLimit(t, b.With(t), e.With(t)) })
	t.Run("SharedTab", func(t *testing.T) { pageTests{"SignUp": signUpInASharedTab}.run(t, b, e) })
	t.Run("Cases", func(t *testing.T) { pageCases(t).run(t, b, e) })
	t.Run("Read", func(t *testing.T) { pageReadTests.run(t, b, e) })
	t.Run("Act", func(t *testing.T) { pageActTests.run(t, b, e) })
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
	Steps      []struct {
		Do, Target, Text, Says, Omits string
		Fails, Stale                  bool
	}
	Expect struct{ Reports []string }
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
	for _, step := range c.Steps {
		result := first
		if !step.Stale {
			result = a.read(pageArgs{}).ok()
		}
		switch step.Do {
		case "click":
			result = a.act(clickOn(result.ref(step.Target)))
		case "type":
			result = a.act(typeInto(result.ref(step.Target), step.Text))
		}
		if step.Fails {
			result.fails()
		} else {
			result.ok()
		}
		if !regexp.MustCompile(step.Says).MatchString(result.text) {
			a.t.Errorf("The result does not match %q.", step.Says)
		}
		if step.Omits != "" {
			result.omits(step.Omits)
		}
	}
	a.wantReports(c.Expect.Reports...)
}
