package folder

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

const (
	ignoreFile = ".gitignore"
	// maxIgnoreBytes bounds what is read of one such file.
	maxIgnoreBytes = 1 << 20
)

// rule is one line of a .gitignore.
type rule struct {
	glob string
	// anchored means that it matches the path below its file's folder, not only a name.
	anchored, foldersOnly, negated bool
}

// gitGlob respells what git and doublestar read differently.
var gitGlob = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`,
	"[:alnum:]", "a-zA-Z0-9", "[:alpha:]", "a-zA-Z", "[:digit:]", "0-9", "[:lower:]", "a-z", "[:upper:]", "A-Z", "[:xdigit:]", "0-9a-fA-F", "[:space:]", " ")

func parseRules(text string) (rules []rule) {
	for line := range strings.Lines(norm.NFC.String(strings.TrimPrefix(text, "\ufeff"))) {
		line = strings.TrimRight(line, "\r\n")
		glob := strings.TrimRight(line, " ")
		if escapes := len(glob) - len(strings.TrimRight(glob, `\`)); escapes%2 == 1 && glob != line {
			glob += " "
		}
		if strings.HasPrefix(glob, "#") {
			continue
		}
		var r rule
		glob, r.negated = strings.CutPrefix(glob, "!")
		glob, r.foldersOnly = strings.CutSuffix(glob, "/")
		r.anchored = strings.Contains(glob, "/")
		if strings.HasSuffix(glob, "/**") {
			glob += "/*" // To git it is all that is inside, but not the folder itself.
		}
		if r.glob = gitGlob.Replace(strings.TrimPrefix(glob, "/")); r.glob != "" && doublestar.ValidatePattern(r.glob) {
			rules = append(rules, r)
		}
	}
	return rules
}

func (r rule) matches(below string, isFolder bool) bool {
	if !r.anchored {
		below = path.Base(below)
	}
	return (isFolder || !r.foldersOnly) && doublestar.MatchUnvalidated(r.glob, below)
}

// uncovers reports whether new rules may stop ignoring something.
func uncovers(old, rules []rule) bool {
	for _, r := range rules {
		if len(old) > 0 && r == old[0] {
			old = old[1:]
		} else if r.negated {
			return true
		}
	}
	return slices.ContainsFunc(old, func(r rule) bool { return !r.negated })
}

// ignores applies the .gitignore files of one tree, each read when it is first needed.
type ignores struct {
	// read gives the text of a folder's rules.
	read  func(folder string) (string, error)
	rules memo[[]rule]
}

// names reports whether a rule names a path. It does not ask about the folders above.
func (ig *ignores) names(name string, isFolder bool) (bool, error) {
	for folder := name; folder != ""; {
		folder = parent(folder)
		rules, err := ig.rules.get(folder, func() ([]rule, error) {
			text, err := ig.read(folder)
			return parseRules(text), err
		})
		if err != nil {
			return false, err
		}
		below := strings.TrimPrefix(name[len(folder):], "/")
		for _, r := range slices.Backward(rules) {
			if r.matches(below, isFolder) {
				return !r.negated, nil
			}
		}
	}
	return false, nil
}

// covering gives the file itself if it is ignored, or the topmost ignored folder above it with a slash, or "".
func (ig *ignores) covering(file string) (string, error) {
	for step := range steps(file) {
		if ignored, err := ig.names(step, step != file); ignored || err != nil {
			return file[:min(len(step)+1, len(file))], err
		}
	}
	return "", nil
}

// memo computes each key's value once, for any number of goroutines.
type memo[T any] struct{ values sync.Map }

func (m *memo[T]) get(key string, compute func() (T, error)) (T, error) {
	once, known := m.values.Load(key)
	if !known {
		once, _ = m.values.LoadOrStore(key, sync.OnceValues(compute))
	}
	return once.(func() (T, error))()
}
