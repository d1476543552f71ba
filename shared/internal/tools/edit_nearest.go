package tools

import (
	"bytes"
	"fmt"
	"strings"

	"bobbin/shared/internal/workspace"
)

const (
	maxNearestLines = 12
	// minLikeness is the least share of letter pairs that makes a line worth showing.
	minLikeness = 0.3
)

// nearestLines finds the line most like the longest line of old, and gives the
// numbers of the lines that old would cover there.
func nearestLines(in text, old string) ([]int, error) {
	wanted := strings.Split(strings.TrimSuffix(old, "\n"), "\n")
	anchor := 0
	for i, line := range wanted {
		if len(strings.TrimSpace(line)) > len(strings.TrimSpace(wanted[anchor])) {
			anchor = i
		}
	}
	pairs := newPairs(strings.TrimSpace(wanted[anchor]))
	best, bestLikeness := 0, minLikeness
	for line := 1; ; {
		piece, more, err := in.piece()
		if err != nil {
			return nil, err
		}
		if len(piece) == 0 {
			break
		}
		if likeness := pairs.likeness(bytes.TrimSpace(piece)); likeness > bestLikeness {
			best, bestLikeness = line, likeness
		}
		if !more {
			line++
		}
	}
	var lines []int
	if best > 0 {
		first := max(best-min(anchor, maxNearestLines/2)-1, 1)
		for i := range min(len(wanted)+2, maxNearestLines) {
			lines = append(lines, first+i)
		}
	}
	return lines, nil
}

// pairs is the set of adjacent bytes in a line.
type pairs struct {
	// seen is 0 for a pair outside the set, and else the last comparison that met it.
	seen       [256][256]int32
	comparison int32
	size       int
}

func newPairs(line string) *pairs {
	p := &pairs{comparison: 1}
	for i := 1; i < len(line); i++ {
		if seen := &p.seen[line[i-1]][line[i]]; *seen == 0 {
			*seen = p.comparison
			p.size++
		}
	}
	return p
}

// likeness is the share of the set that a line has. The shorter of two equals wins.
func (p *pairs) likeness(line []byte) float64 {
	p.comparison++
	shared := 0
	for i := 1; i < len(line); i++ {
		if seen := &p.seen[line[i-1]][line[i]]; *seen != 0 && *seen != p.comparison {
			*seen = p.comparison
			shared++
		}
	}
	return float64(shared) / (float64(p.size) + float64(len(line)+1)/20)
}

// quoteLines shows those of the rising line numbers that the file has, each on a new line.
func quoteLines(files *Files, file workspace.File, numbers []int) (string, error) {
	in := openText(files.Tree, file, sniffBytes)
	width := min(files.room()/len(numbers), excerptBytes)
	var out strings.Builder
	for line := 1; len(numbers) > 0; line++ {
		piece, more, err := in.piece()
		if err != nil || len(piece) == 0 {
			return out.String(), err
		}
		if line == numbers[0] {
			fmt.Fprintf(&out, "\n%d: %s", line, excerpt(bytes.TrimSuffix(piece, []byte("\n")), 0, width))
			numbers = numbers[1:]
		}
		if more {
			if err := in.skipLine(); err != nil {
				return "", err
			}
		}
	}
	return out.String(), nil
}
