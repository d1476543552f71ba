package tools

import (
	"slices"

	"bobbin/shared/transcript"
)

// all is every tool, in the order in which a model is offered them.
var all = []Tool{read, write, edit, search, preview, pageOpen, pageRead, pageAct, pageTabs, pageScreenshot, pageLog, pageHandover, webSearch}

// Offered lists the local tools, and the outside tools that the host's App names.
func Offered(appTools []string) []transcript.ToolSpec {
	var specs []transcript.ToolSpec
	for _, tool := range all {
		if tool.Local != nil || slices.Contains(appTools, tool.Spec.Name) {
			specs = append(specs, tool.Spec)
		}
	}
	return specs
}

// Find looks a tool up by its name.
func Find(name string) (Tool, bool) {
	index := slices.IndexFunc(all, func(tool Tool) bool { return tool.Spec.Name == name })
	if index < 0 {
		return Tool{}, false
	}
	return all[index], true
}
