package tools

import (
	"path"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/workspace"
	"bobbin/shared/transcript"
)

var preview = Tool{
	Spec: transcript.ToolSpec{
		Name: "preview",
		Description: "Run an HTML page of the workspace, which the user sees live. Returns its text and console errors: mend those. " +
			"It can load workspace files, but nothing from the network.",
		Schema: `{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}`,
	},
	Outside: pageCall("preview", (*previewArgs).clean),
}

type previewArgs struct {
	Path string `json:"path"`
}

func (args *previewArgs) clean(*pageFrame) (err error) {
	if args.Path, err = workspace.Clean(args.Path); err != nil {
		return err
	}
	if ending := strings.ToLower(path.Ext(args.Path)); ending != ".html" && ending != ".htm" {
		return api.Errorf(api.Invalid, "preview runs .html files, and %q is not one; name the page that loads it, or use read", args.Path)
	}
	return nil
}
