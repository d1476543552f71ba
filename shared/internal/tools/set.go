package tools

import (
	"slices"

	"bobbin/shared/internal/port"
	"bobbin/shared/transcript"
)

// all is every tool, in the order in which a model is offered them.
var all = []Tool{read, write, edit, search, Bash, Jobs, Code, Task, preview, pageOpen, pageRead, pageAct, pageTabs, pageScreenshot, pageLog, pageHandover, webSearch, ask}

// Offered lists the local tools, the outside tools that the host's App names, and those for its runner and its modules, if it has them.
func Offered(appTools []string, runner port.Runner, modules port.Modules) []transcript.ToolSpec {
	var specs []transcript.ToolSpec
	for _, tool := range all {
		switch {
		case tool.NeedsRunner && runner == nil, tool.NeedsModules && (modules == nil || !modules.RunsScripts()):
			continue
		case tool.Outside != nil && !slices.Contains(appTools, tool.Spec.Name):
			continue
		}
		specs = append(specs, tool.Spec)
	}
	return specs
}

// WithRunner tells of the runner in the description of bash.
func WithRunner(offered []transcript.ToolSpec, runner port.Runner) []transcript.ToolSpec {
	specs := slices.Clone(offered)
	for i, spec := range specs {
		if spec.Name == Bash.Spec.Name {
			specs[i].Description += " " + runner.Describe()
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
