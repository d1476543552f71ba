package tools

import (
	"fmt"
	"strings"

	"bobbin/shared/transcript"
)

var write = Tool{
	Spec: transcript.ToolSpec{
		Name:        "write",
		Description: "Create or replace a file of the workspace. Folders are made as needed.",
		Schema:      `{"type":"object","properties":{"path":{"type":"string"},"content":{"type":"string"}},"required":["path","content"]}`,
	},
	Local: local(writeFile),
}

type writeArgs struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func writeFile(files *Files, args writeArgs) (string, error) {
	tree, file, err := files.Tree.Write(args.Path, strings.NewReader(args.Content))
	if err != nil {
		return "", err
	}
	files.Tree = tree
	return fmt.Sprintf("Wrote %s (%s).", file.Path, counted(file.Size, "byte")), nil
}
