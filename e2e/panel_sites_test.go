package e2e

import (
	"fmt"
	"strings"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

func (s *panelScene) wantSettings(what string, holds func(api.Settings) bool) {
	s.t.Helper()
	browser.Eventually(s.t, what, func() error {
		if settings := browser.Call(s.engine, api.SettingsGet, api.Empty{}); !holds(settings) {
			return fmt.Errorf("the settings are %+v", settings)
		}
		return nil
	})
}

func panelPageSettings(s *panelScene) {
	finder := s.servePage(`<title>Results</title><main><div><h2><a href="https://tea.test/sencha">All about sencha</a></h2><p>A steamed green tea.</p></div>
		<div><h2><a href="https://leaves.test/green">Green teas of Japan</a></h2><p>Sencha and others.</p></div></main>`)
	s.allowPages()
	s.begin(enginetest.Call("web_search", map[string]string{"query": "sencha"}), enginetest.Say("It is a green tea."))
	s.openSettings()
	for name, mode := range map[string]api.Approval{"Full": api.ApprovalFull, "Ask": api.ApprovalAsk} {
		s.Click(name)
		s.WaitFor(`document.activeElement.checked`)
		s.wantSettings("the mode "+name, func(settings api.Settings) bool { return settings.Approval == mode })
	}
	s.Click("Auto (default)")
	s.WaitFor(`document.activeElement.checked`)
	s.look("settings-approval")

	s.Click("Choose a search engine")
	s.Choose("Search with", "Custom URL")
	s.Type("URL", finder+"/?q=")
	s.Click("Save")
	s.wantError("in place of the query")
	s.look("search-engine")
	s.Type("URL", " "+finder+"/?q=%s")
	s.confirm()
	s.WaitNoText("Until you choose one")
	// The search must not go out before the local engine is in place.
	s.wantSettings("the custom engine", func(settings api.Settings) bool { return settings.SearchURL == finder+"/?q=%s" })
	s.Click("Back")
	s.ask("What is sencha?", "It is a green tea.")
	s.WaitText("Searched the web for “sencha”")

	s.openSettings()
	s.Click("Choose a search engine")
	s.Choose("Search with", "DuckDuckGo")
	s.confirm()
	s.wantSettings("the default engine to count as chosen", func(settings api.Settings) bool { return strings.Contains(settings.SearchURL, "duckduckgo") })
}

func panelSites(s *panelScene) {
	const password, passphrase = "tea for two", "correct horse battery"
	const saved = "“Shopping” for shop.test"
	s.begin()
	s.Run(`location.hash = "#/sites"`)
	s.WaitText("which the model never sees")
	s.look("sites-empty")
	s.Click("Block a site")
	s.Type("Site", "my bank")
	s.Click("Block")
	s.wantError("is not a site")
	s.look("sites-block")
	s.Type("Site", " https://www.Bank.test/login ")
	s.confirm()
	s.wantTexts("section:first-of-type li", "bank.test")

	browser.Call(s.engine, api.VaultSetPassphrase, api.NewPassphraseParams{Passphrase: passphrase})
	browser.Call(s.engine, api.VaultLock, api.Empty{})
	s.WaitText("Passwords are locked")
	s.Click("Add password")
	s.Type("Sign-in page", "shop.test/login")
	s.Type("Name", "Shopping")
	s.Type("Password", password)
	s.look("sites-password")
	s.Click("Save")
	s.Type("Passphrase", passphrase)
	s.confirm()
	s.wantTexts("dialog")
	s.WaitText("Shopping")
	browser.Call(s.engine, api.VaultLock, api.Empty{})
	s.WaitText("Passwords are locked")
	s.look("sites")
	s.Click("Replace " + saved)
	s.WaitFor(`document.querySelector("dialog input").value === "" && !document.body.innerHTML.includes(` + browser.Literal(password) + `)`)
	s.Click("Cancel")

	s.Click("Forget " + saved)
	s.confirm()
	s.WaitText("which the model never sees")
	s.Click("Unblock bank.test")
	s.wantSettings("no blocked site", func(settings api.Settings) bool { return len(settings.Blocked) == 0 })
}
