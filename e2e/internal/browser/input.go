package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"bobbin/internal/chromium"
)

var (
	fieldRoles   = []string{"textbox", "searchbox", "combobox", "spinbutton"}
	controlRoles = append([]string{"button", "link", "checkbox", "switch", "radio", "tab", "menuitem", "option", "DisclosureTriangle"}, fieldRoles...)
	textRoles    = []string{"StaticText"}
)

// Click clicks the one control whose accessible name is exactly name, or else the one
// such piece of text. It waits until that is enabled, at rest and not covered.
func (p *Page) Click(name string) {
	p.t.Helper()
	p.click(name, func() (runtime.RemoteObjectID, error) { return p.named(name, controlRoles, textRoles) })
}

// ClickCSS clicks the first element that a selector matches, for where names repeat.
func (p *Page) ClickCSS(selector string) {
	p.t.Helper()
	p.click(selector, func() (runtime.RemoteObjectID, error) {
		return p.object("document.querySelector(" + Literal(selector) + ")")
	})
}

// Type replaces the value of the field whose accessible name is exactly name.
func (p *Page) Type(name, text string) {
	p.t.Helper()
	p.click(name, func() (runtime.RemoteObjectID, error) { return p.named(name, fieldRoles) })
	Send(p, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "rawKeyDown", Commands: []string{"selectAll"}})
	Send(p, input.InsertText, input.InsertTextParams{Text: text})
}

// Choose picks an option of a select element, by typing its label.
func (p *Page) Choose(name, option string) {
	p.t.Helper()
	p.Activate()
	Eventually(p.t, fmt.Sprintf("%q to offer %q", name, option), func() error {
		element, err := p.named(name, fieldRoles)
		if err == nil {
			_, err = callOn[any](p, element, `function () {
				if (![...this.options].some((option) => option.label === `+Literal(option)+`)) throw "it does not";
				this.focus();
			}`)
		}
		return err
	})
	p.Press(option)
}

// Press presses keys, such as kb.Enter, wherever the focus is.
func (p *Page) Press(keys string, modifiers ...chromedp.Modifier) {
	p.t.Helper()
	p.Do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...)))
}

// PressEnter is one event, as from a keyboard. Press would add a line break even if the page prevents that.
func (p *Page) PressEnter() {
	p.t.Helper()
	Send(p, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "Enter", Code: "Enter", WindowsVirtualKeyCode: 13, Text: "\r"})
	Send(p, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyUp", Key: "Enter", Code: "Enter", WindowsVirtualKeyCode: 13})
}

// Upload clicks a control that opens the file chooser, and picks files there.
func (p *Page) Upload(name string, paths ...string) {
	p.t.Helper()
	Send(p, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: true})
	ctx, cancel := context.WithTimeout(p.ctx, chromium.Timeout)
	defer cancel()
	choosers := chromedp.Events(ctx, page.FileChooserOpened)
	p.Click(name)
	for chooser, err := range choosers {
		must(p.t, err)
		Send(p, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: paths, BackendNodeID: chooser.BackendNodeID})
		return
	}
}

// named finds the one node with a name, in the first set of roles that has any.
func (p *Page) named(name string, roleSets ...[]string) (runtime.RemoteObjectID, error) {
	document, err := p.object("document")
	if err != nil {
		return "", err
	}
	tree, err := try(p, accessibility.QueryAXTree, accessibility.QueryAXTreeParams{ObjectID: document, AccessibleName: name})
	if err != nil {
		return "", err
	}
	for _, roles := range roleSets {
		matches := slices.DeleteFunc(slices.Clone(tree.Nodes), func(node *accessibility.Node) bool {
			return node.Ignored || node.BackendDOMNodeID == 0 || !slices.Contains(roles, strings.Trim(string(node.Role.Value), `"`))
		})
		if len(matches) > 1 {
			return "", fmt.Errorf("%d elements have that name", len(matches))
		}
		if len(matches) == 1 {
			node, err := try(p, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: matches[0].BackendDOMNodeID})
			if err != nil {
				return "", err
			}
			return node.Object.ObjectID, nil
		}
	}
	return "", errors.New("nothing has exactly that name")
}

func (p *Page) object(expression string) (runtime.RemoteObjectID, error) {
	answer, err := try(p, runtime.Evaluate, runtime.EvaluateParams{Expression: expression})
	if err != nil {
		return "", err
	}
	if answer.Result.Subtype != "node" {
		return "", errors.New("there is no such element")
	}
	return answer.Result.ObjectID, nil
}
