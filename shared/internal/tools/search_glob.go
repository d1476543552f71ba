package tools

import (
	"iter"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"bobbin/shared/api"
	"bobbin/shared/internal/workspace"
)

// maxGlobChoices bounds a glob's {a,b} groups, whose cost multiplies.
const maxGlobChoices = 256

// glob chooses files. One without a slash applies in every folder, a folder stands
// for all that it holds, and the empty one chooses everything.
type glob string

func parseGlob(typed string) (glob, error) {
	cleaned, err := workspace.CleanFolder(typed)
	if err != nil {
		return "", err
	}
	if !doublestar.ValidatePattern(cleaned) {
		return "", api.Errorf(api.Invalid, "the glob %.200q has a [ or { that is not closed; write one such as src/**/*.{js,ts}", typed)
	}
	choices := 1
	for _, group := range strings.Split(cleaned, "{")[1:] {
		if choices *= strings.Count(group, ",") + 1; choices > maxGlobChoices {
			return "", api.Errorf(api.Invalid, "the glob has more than %d choices in braces; use fewer", maxGlobChoices)
		}
	}
	return glob(cleaned), nil
}

func (g glob) matches(path string) bool {
	pattern := string(g)
	// A name such as [id].js finds itself, although it reads as a pattern.
	if pattern == "" || strings.HasPrefix(path+"/", pattern+"/") {
		return true
	}
	if !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	return doublestar.MatchUnvalidated(pattern, path) || (!strings.HasSuffix(pattern, "*") && doublestar.MatchUnvalidated(pattern+"/**", path))
}

// files reads only the part of the tree that is under the glob's fixed folders.
func (g glob) files(tree workspace.Tree) iter.Seq2[workspace.File, error] {
	fixed := string(g)
	if wild := strings.IndexAny(fixed, "*?[{"); wild >= 0 {
		fixed = fixed[:wild]
	}
	folder := fixed[:strings.LastIndexByte(fixed, '/')+1]
	return func(yield func(workspace.File, error) bool) {
		for file, err := range tree.List(folder) {
			if err == nil && !strings.HasPrefix(file.Path, folder) {
				return
			}
			if (err != nil || g.matches(file.Path)) && !yield(file, err) {
				return
			}
		}
	}
}
