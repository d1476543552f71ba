package engine

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"bobbin/shared/api"
	"bobbin/shared/internal/workspace"
)

func init() {
	handle(api.FilesFind, (*Engine).findFiles)
}

func (e *Engine) findFiles(_ context.Context, params api.FindFilesParams) (api.FoundFiles, error) {
	found := api.FoundFiles{Files: []api.FileInfo{}}
	limit, err := pageSize(params.Limit, 100, 1000)
	if err != nil {
		return found, err
	}
	if len(params.Query) > api.MaxPathBytes {
		return found, api.Errorf(api.Limit, "The query is longer than any path, which has %d bytes at most.", api.MaxPathBytes)
	}
	words := strings.Fields(plainSpelling(strings.ReplaceAll(params.Query, `\`, "/")))
	var best []nameMatch
	keepBest := func() {
		slices.SortFunc(best, nameMatch.compare)
		best = best[:min(len(best), limit)]
	}
	err = e.withThread(params.Thread, func(t *thread) error {
		tree, err := t.store.Files()
		if err == nil {
			err = t.names.read(tree)
		}
		if err != nil {
			return err
		}
		for at, spelled := range t.names.spelled {
			if rank, matches := rankName(spelled, words); matches {
				found.Total++
				if best = append(best, nameMatch{t.names.paths[at], rank}); len(best) > 2*limit {
					keepBest()
				}
			}
		}
		keepBest()
		entryAt := tree.Entries()
		for _, match := range best {
			entry, err := entryAt(match.path)
			if err != nil {
				return err
			}
			found.Files = append(found.Files, fileInfo(*entry))
		}
		return nil
	})
	return found, err
}

// names holds the paths of the tree that was last searched, as each key that the user types searches it again.
type names struct {
	root           string
	paths, spelled []string
}

func (n *names) read(tree workspace.Tree) error {
	if n.root == tree.Root() {
		return nil
	}
	fresh := names{root: tree.Root()}
	for file, err := range tree.List("") {
		if err != nil {
			return err
		}
		fresh.paths, fresh.spelled = append(fresh.paths, file.Path), append(fresh.spelled, plainSpelling(file.Path))
	}
	*n = fresh
	return nil
}

type nameMatch struct {
	path string
	rank int
}

func (m nameMatch) compare(other nameMatch) int {
	return cmp.Or(m.rank-other.rank, len(m.path)-len(other.path), strings.Compare(m.path, other.path))
}

// rankName needs every word in the path. Words at the start of the file's name rank first, then those within it.
func rankName(spelled string, words []string) (rank int, matches bool) {
	name := path.Base(spelled)
	for _, word := range words {
		switch {
		case !strings.Contains(spelled, word):
			return 0, false
		case !strings.Contains(name, word):
			rank += 2
		case !strings.HasPrefix(name, word):
			rank++
		}
	}
	return rank, true
}

// plainSpelling drops letter case and accents.
func plainSpelling(text string) string {
	if utf8.RuneCountInString(text) == len(text) {
		return strings.ToLower(text)
	}
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))
}
