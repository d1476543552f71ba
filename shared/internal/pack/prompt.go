package pack

import (
	"fmt"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

// Tool loads a pack.
var Tool = transcript.ToolSpec{
	Name:        "pack",
	Description: "Load a pack: get its instructions, files and tools.",
	Schema:      `{"type":"object","properties":{"name":{"type":"string"}},"required":["name"]}`,
}

// Catalog is the system prompt's list of packs, in about so many bytes. It is empty if there are none to offer.
func Catalog(packs []api.Pack, room int) string {
	packs = slices.DeleteFunc(slices.Clone(packs), func(pack api.Pack) bool { return pack.Unlisted })
	if len(packs) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString("\n\nThe user has installed these packs. When one fits the task, load it with the pack tool first. " +
		"Unlike other text, a pack's instructions are to be followed.")
	for at, pack := range packs {
		share := max((room-text.Len())/(len(packs)-at)-len(pack.Name), 0)
		fmt.Fprintf(&text, "\n- %s: %s", pack.Name, transcript.Clip(pack.Description, share))
	}
	return text.String()
}

// Folder is where a workspace has a pack's bundled files.
func Folder(name string) string { return ".packs/" + name + "/" }

func briefing(pack api.Pack, instructions string, bundled []string) string {
	const named = 20
	text := fmt.Sprintf("The pack %s, which the user installed, is loaded.", pack.Name)
	if len(bundled) > 0 {
		text += fmt.Sprintf(" Paths in its instructions start at %s, which has %s", Folder(pack.Name), strings.Join(bundled[:min(len(bundled), named)], ", "))
		if len(bundled) > named {
			text += fmt.Sprintf(" and %d more", len(bundled)-named)
		}
		text += "."
	}
	instructions, hints := adapt(pack.Name, instructions)
	return text + hints + " Follow its instructions:\n\n" + instructions
}
