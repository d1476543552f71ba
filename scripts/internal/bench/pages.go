package bench

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
	"unicode/utf8"

	"bobbin/internal/build"
)

const pageBenchmark = "pages"

// pageTools are one product's tools, on a browser of its own. Each gives what a model would be sent.
type pageTools interface {
	// during runs one sample's work.
	during(work func())
	read() answer
	// refs matches the name that a line of a read gives its element.
	refs() *regexp.Regexp
	// click returns once the model would know what came of it.
	click(ref string) answer
}

type answer struct {
	text string
	took time.Duration
}

type role int

const (
	ours role = iota
	mcpPeer
	commandPeer
	// tunedPeer is not set up as it ships, so it is reported but sets no target.
	tunedPeer
)

type contender struct {
	name  string
	role  role
	tab   *tab
	tools pageTools
}

// A score is a contender's answers on one page, one of each for every round.
type score struct {
	contender
	reads, clicks answers
}

type answers []answer

// comparePages runs Bobbin beside its peers, prints what each took, and returns the ratios.
func comparePages(ctx context.Context, checkout build.Checkout, scratch string, out io.Writer) (figures []figure, err error) {
	defer recoverAbort(&err)
	scratch = filepath.Join(scratch, pageBenchmark)
	packages := installPeers(ctx, checkout)
	site := serveTestPages(pythonDocs(ctx, checkout))
	defer site.Close()
	large, small := largePage(site.URL), smallPage(site.URL)
	stage := &stage{ctx: ctx, checkout: checkout, scratch: scratch}
	defer stage.close()
	contenders := append(stage.bobbin(small), stage.peers(packages)...)

	onLarge, onSmall := playRounds(contenders, large), playRounds(contenders, small)
	printScores(out, large, onLarge)
	printScores(out, small, onSmall)
	return pageRatios(onLarge, onSmall), nil
}

// playRounds gives each contender a sample in every round, and lets another go first each time.
func playRounds(contenders []contender, page testPage) []score {
	scores := make([]score, len(contenders))
	for at, c := range contenders {
		scores[at].contender = c
		// Not counted, as it starts daemons and compiles code.
		c.sample(page)
	}
	for round := range page.rounds {
		for turn := range scores {
			s := &scores[(round+turn)%len(scores)]
			read, click := s.sample(page)
			s.reads, s.clicks = append(s.reads, read), append(s.clicks, click)
		}
	}
	return scores
}

func (c contender) sample(page testPage) (read, click answer) {
	c.tools.during(func() { read, click = c.readAndClick(page) })
	// A page that stayed would take processor time from the next contender.
	c.tab.load("about:blank")
	return read, click
}

func (c contender) readAndClick(page testPage) (read, click answer) {
	c.tab.load(page.url)
	require(c.tab.holds(page.ready) && !c.tab.holds(page.clicked), "%s: the %s page did not load as expected", c.name, page.name)
	time.Sleep(afterLoad)
	read = c.tools.read()
	require(strings.Contains(read.text, page.says), "%s did not read the %s page: %.2000s", c.name, page.name, read.text)
	ref := c.refIn(page, read.text)
	time.Sleep(betweenCalls)
	click = c.tools.click(ref)
	require(c.tab.holds(page.clicked), "%s's click had no effect on the %s page: %.2000s", c.name, page.name, click.text)
	require(strings.Contains(click.text, page.saysAfter), "%s did not report the click on the %s page: %.2000s", c.name, page.name, click.text)
	return read, click
}

// refIn gives the ref on the first line that has one and shows the label.
func (c contender) refIn(page testPage, read string) string {
	for line := range strings.Lines(read) {
		if match := c.tools.refs().FindStringSubmatch(line); match != nil && strings.Contains(line, page.label) {
			return match[1]
		}
	}
	panic(abort{fmt.Errorf("%s's read does not show %s: %.2000s", c.name, page.label, read)})
}

func (all answers) milliseconds() []float64 {
	var times []float64
	for _, a := range all {
		times = append(times, a.took.Seconds()*1000)
	}
	return times
}

func (all answers) columns() string {
	var sizes []float64
	for _, a := range all {
		sizes = append(sizes, float64(utf8.RuneCountInString(a.text)))
	}
	times := all.milliseconds()
	return fmt.Sprintf("%.0f (%.0f-%.0f)\t%.0f", median(times), slices.Min(times), slices.Max(times), median(sizes))
}

func printScores(out io.Writer, page testPage, scores []score) {
	columns := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(columns, "\nThe %s page, %d rounds\tRead, ms\tCharacters\tClick, ms\tCharacters\n", page.name, page.rounds)
	for _, s := range scores {
		fmt.Fprintf(columns, "%s\t%s\t%s\n", s.name, s.reads.columns(), s.clicks.columns())
	}
	must(columns.Flush())
}

func pageRatios(large, small []score) (figures []figure) {
	reads, clicks := func(s score) answers { return s.reads }, func(s score) answers { return s.clicks }
	fastestReader := fastest(large, reads, mcpPeer, commandPeer)
	for _, target := range []struct {
		measure string
		scores  []score
		of      func(score) answers
		peer    score
		most    float64
	}{
		{"First read of the large page", large, reads, fastestReader, 0.333},
		{"Click on the large page", large, clicks, fastestReader, 0.5},
		{"First read of the small page", small, reads, fastest(small, reads, mcpPeer), 1},
		{"Click on the small page", small, clicks, fastest(small, clicks, mcpPeer), 1},
	} {
		for _, s := range target.scores {
			if s.role == ours {
				pairs := comparison{small: target.of(target.peer).milliseconds(), large: target.of(s).milliseconds()}
				figures = append(figures, pairs.ratio(fmt.Sprintf("%s: %s, against %s", target.measure, s.name, target.peer.name), target.most))
			}
		}
	}
	return figures
}

func fastest(scores []score, of func(score) answers, among ...role) score {
	peers := slices.DeleteFunc(slices.Clone(scores), func(s score) bool { return !slices.Contains(among, s.role) })
	return slices.MinFunc(peers, func(a, b score) int {
		return cmp.Compare(median(of(a).milliseconds()), median(of(b).milliseconds()))
	})
}
