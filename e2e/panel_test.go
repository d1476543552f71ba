package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

func TestPanelModels(t *testing.T) {
	t.Parallel()
	playScenes(t, browser.Launch(t, withMouse), scenes{
		"FirstRun":     panelSetup, // First by name, as it needs a profile with no threads.
		"Presets":      panelPresets,
		"SignIn":       panelSignIn,
		"LocalServers": panelLocalServers,
		"RealOllama":   panelRealOllama,
		"Pull":         panelPull,
		"Models":       panelModels,
		"Instructions": panelInstructions,
		"Spend":        panelSpend,
		"Speed":        panelSpeed,
		"Vault":        panelVault,
	})
}

func TestPanelFiles(t *testing.T) {
	t.Parallel()
	playScenes(t, browser.Launch(t, withMouse), scenes{
		"Attachments":  panelAttachments,
		"Mentions":     panelMentions,
		"Keyboard":     panelKeyboard,
		"ReadersPlace": panelReadersPlace,
		"Files":        panelFiles,
		"ManyFiles":    panelManyFiles,
		"Editor":       panelEditor,
		"Changes":      panelChanges,
		"Terminal":     panelTerminal,
		"Commands":     panelCommands,
	})
}

func TestPanelTurns(t *testing.T) {
	t.Parallel()
	playScenes(t, browser.Launch(t, withMouse), scenes{
		"Markdown":        panelMarkdown,
		"HostileMarkdown": panelHostileMarkdown,
		"TwoPanels":       panelTwoPanels,
		"Steering":        panelSteering,
		"Failures":        panelFailures,
		"EngineRestart":   panelEngineRestart,
		"Questions":       panelQuestions,
		"Approvals":       panelApprovals,
		"Handover":        panelHandover,
		"Selection":       panelSelection,
		"PageSettings":    panelPageSettings,
		"Sites":           panelSites,
		"Script":          panelScript,
		"SavedScript":     panelSavedScript,
		"MCPServers":      panelMCPServers,
		"UnknownStep":     panelUnknownStep,
	})
}

func TestPanelThreads(t *testing.T) {
	t.Parallel()
	playScenes(t, browser.Launch(t, withMouse), scenes{
		"History":    panelHistory,
		"Enquiries":  panelEnquiries,
		"Packs":      panelPacks,
		"Summary":    panelSummary,
		"List":       panelList,
		"Bundles":    panelBundles,
		"Storage":    panelStorage,
		"Damage":     panelDamage,
		"LongThread": panelLongThread,
		"Tasks":      panelTasks,
	})
}

type scenes = map[string]func(*panelScene)

// playScenes plays each scene in a panel of its own, in one browser.
func playScenes(t *testing.T, b *browser.Browser, all scenes) {
	e := b.Connect()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		t.Run(name, func(t *testing.T) { all[name](newPanelScene(t, b.With(t), e.With(t))) })
	}
}

// panelScene is a panel as narrow as the side panel, and the scripted model behind it.
type panelScene struct {
	*browser.Page
	t          *testing.T
	browser    *browser.Browser
	engine     *browser.Engine
	model      *enginetest.Model
	connection api.Connection
}

func newPanelScene(t *testing.T, b *browser.Browser, e *browser.Engine) *panelScene {
	for _, old := range browser.Call(e, api.ConnectionsList, api.Empty{}).Connections {
		browser.Call(e, api.ConnectionsDelete, api.ConnectionRef{Connection: old.ID})
	}
	for _, old := range browser.Call(e, api.PromptsList, api.Empty{}).Prompts {
		browser.Call(e, api.PromptsDelete, api.PromptRef{Prompt: old.ID})
	}
	browser.Call(e, api.VaultReset, api.Empty{})
	settings := browser.Call(e, api.SettingsSet, api.SettingsChange{
		PageRead: new(false), PageAct: new(false), Approval: api.ApprovalAuto, ResendUnknown: new(false),
		Instructions: new(""), ThreadLimit: new(0.0), DayLimit: new(0.0), SearchURL: new(""),
	})
	for _, site := range settings.Blocked {
		browser.Call(e, api.SitesUnblock, api.SiteRef{Site: site})
	}
	for _, grant := range settings.Grants {
		browser.Call(e, api.SitesRevoke, grant)
	}
	e.Page.Run("localStorage.clear()")
	return &panelScene{t: t, browser: b, engine: e, model: enginetest.NewModel(enginetest.Sequence())}
}

// begin opens the panel on a new thread, whose model gives the replies in order.
func (s *panelScene) begin(replies ...enginetest.Reply) {
	s.t.Helper()
	s.script(replies...)
	s.connection = connectScripted(s.t, s.engine, s.model)
	if s.model.Key != "" {
		browser.Call(s.engine, api.KeysPut, api.KeyParams{Connection: s.connection.ID, Key: s.model.Key})
	}
	browser.Call(s.engine, api.SettingsSet, api.SettingsChange{DefaultModel: &api.ModelRef{Connection: s.connection.ID, Model: enginetest.ModelName}})
	s.open("#/new")
	s.WaitText(enginetest.ModelName)
}

func (s *panelScene) open(place string) {
	s.t.Helper()
	s.Page = s.browser.Open(s.browser.URL("panel.html" + place))
	s.narrow()
}

func (s *panelScene) narrow() {
	s.Resize(360, 720)
	s.WaitFor(`!document.querySelector(".sidebar")`)
}

// lookInTab looks at the same screen in a full tab.
func (s *panelScene) lookInTab(name string) {
	s.t.Helper()
	s.Resize(1200, 720)
	s.WaitFor(`innerWidth === 1200 && new Promise(requestAnimationFrame)`)
	lookAt(s.t, s.Page, "tab-"+name)
	s.narrow()
}

func (s *panelScene) look(name string) {
	s.t.Helper()
	lookAt(s.t, s.Page, name)
	screen := browser.Eval[string](s.Page, `location.hash.split("/")[1] + location.hash.includes("?")`)
	if strings.HasPrefix(screen, "threads") {
		return // In a full tab, the list is the sidebar of every other screen.
	}
	if _, seen := seenInTab.LoadOrStore(screen, true); !seen || *everyStateWide {
		s.lookInTab(name)
	}
}

func (s *panelScene) script(replies ...enginetest.Reply) {
	s.model.SetScript(enginetest.Sequence(replies...))
}

func (s *panelScene) send(text string) {
	s.t.Helper()
	s.Type("Message", text)
	s.PressEnter()
	s.WaitFor(`[...document.querySelectorAll(".bubble")].some((it) => it.innerText.includes(` + browser.Literal(text) + `))`)
	s.wantDraft("")
}

// ask sends a message, and waits for the turn to end with an answer.
func (s *panelScene) ask(text, answer string) {
	s.t.Helper()
	s.send(text)
	s.wantAnswer(answer)
}

func (s *panelScene) wantAnswer(text string) {
	s.t.Helper()
	s.WaitFor(`!document.querySelector(".stop") && [...document.querySelectorAll(".final")].at(-1)?.innerText.includes(` + browser.Literal(text) + `)`)
}

func (s *panelScene) wantDraft(text string) {
	s.t.Helper()
	s.WaitFor(`document.querySelector(".composer-dock textarea")?.value === ` + browser.Literal(text))
}

// wantTexts waits until the elements that match a selector have exactly these texts.
func (s *panelScene) wantTexts(selector string, want ...string) {
	s.t.Helper()
	browser.Eventually(s.t, fmt.Sprintf("%s to be %q", selector, want), func() error {
		got := browser.Eval[[]string](s.Page, `[...document.querySelectorAll(`+browser.Literal(selector)+`)].map((it) => it.innerText.trim())`)
		if !slices.Equal(got, want) {
			return fmt.Errorf("it is %q", got)
		}
		return nil
	})
}

func (s *panelScene) wantTranscript(want ...string) {
	s.t.Helper()
	s.wantTexts(".bubble, .said > .markdown", want...)
}

// onMessage clicks one of the buttons of the message that has some text.
func (s *panelScene) onMessage(text, button string) {
	s.t.Helper()
	id := browser.Eval[string](s.Page, `[...document.querySelectorAll("article[data-message]")].find((it) => it.innerText.includes(`+browser.Literal(text)+`)).dataset.message`)
	s.ClickCSS(fmt.Sprintf(`[data-message=%q] [aria-label=%q]`, id, button))
}

func (s *panelScene) fromMenu(item string) {
	s.t.Helper()
	s.Click("Thread actions")
	// Until its items are drawn, a title with the same words would get the click.
	s.WaitFor(`document.querySelector(".menu:popover-open button")`)
	s.Click(item)
}

// confirm presses the main button of the topmost dialog, and waits for that to close.
func (s *panelScene) confirm() {
	s.t.Helper()
	s.WaitFor(`(globalThis.confirmed = [...document.querySelectorAll("dialog")].at(-1))`)
	s.ClickCSS("dialog:last-of-type [type=submit]")
	s.WaitFor(`!confirmed.isConnected`)
}

// wantError waits for an error that is shown in place.
func (s *panelScene) wantError(part string) {
	s.t.Helper()
	s.WaitFor(`[...document.querySelectorAll(".error-note")].some((it) => it.innerText.includes(` + browser.Literal(part) + `))`)
}

func (s *panelScene) wantPicked(model string) {
	s.t.Helper()
	s.wantTexts(".facts strong", model)
	s.WaitText("tokens of context")
	s.WaitFor(`document.querySelector(".options[aria-busy=false]")`)
}

func (s *panelScene) openSettings() {
	s.t.Helper()
	s.Click("Threads")
	s.Click("Settings")
}

func (s *panelScene) lastRequest() enginetest.Request {
	requests := s.model.Requests()
	return requests[len(requests)-1]
}

// thread is the id of the thread on screen.
func (s *panelScene) thread() string {
	s.t.Helper()
	s.WaitFor(`location.hash.split("/")[2]`)
	return strings.Split(browser.Eval[string](s.Page, `location.hash.split("?")[0]`), "/")[2]
}

func (s *panelScene) wantFile(path, want string) {
	s.t.Helper()
	if got := string(browser.Call(s.engine, api.FilesRead, api.ReadParams{Thread: s.thread(), Path: path}).Data); got != want {
		s.t.Errorf("%s holds %.200q, want %.200q.", path, got, want)
	}
}

func writeReply(path, content string) enginetest.Reply {
	return enginetest.Call("write", map[string]string{"path": path, "content": content})
}
