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
	err = e.withFiles(params.Thread, func(tree workspace.Tree) error {
		for file, err := range tree.List("") {
			if err != nil {
				return err
			}
			if rank, matches := rankName(plainSpelling(file.Path), words); matches {
				found.Total++
				if best = append(best, nameMatch{file, rank}); len(best) > 2*limit {
					keepBest()
				}
			}
		}
		return nil
	})
	keepBest()
	for _, match := range best {
		found.Files = append(found.Files, fileInfo(match.file))
	}
	return found, err
}

type nameMatch struct {
	file workspace.File
	rank int
}

func (m nameMatch) compare(other nameMatch) int {
	return cmp.Or(m.rank-other.rank, len(m.file.Path)-len(other.file.Path), strings.Compare(m.file.Path, other.file.Path))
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
