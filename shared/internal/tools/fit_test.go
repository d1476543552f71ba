package tools_test

import (
	"errors"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bobbin/shared/api"
	"bobbin/shared/internal/tools"
	"bobbin/shared/transcript"
)

func TestFitKeepsBothEndsAndSavesTheWhole(t *testing.T) {
	d := newDesk(t)
	cut := regexp.MustCompile(`(?s)^(.+)\n\n\[\d+ bytes are left out here\. The whole is in (outputs/[^/;]+\.txt);[^\n]*\]\n\n(.+)$`)
	rapid.Check(t, func(t *rapid.T) {
		d.Budget = rapid.IntRange(300, 1000).Draw(t, "budget")
		whole := strings.Repeat(rapid.StringOfN(rapid.RuneFrom([]rune("aé日🎉\n")), 1, 9, -1).Draw(t, "text"), 150)
		before, report := d.Tree.Root(), transcript.Report{Outcome: transcript.OutcomeError, Text: whole, Page: &transcript.Page{}}
		got := must(tools.Fit(&d.Files, rapid.String().Draw(t, "label"), report))
		if len(whole) <= d.Budget {
			if !reflect.DeepEqual(got, report) || d.Tree.Root() != before {
				t.Fatal("a report that fits was changed")
			}
			return
		}
		parts := cut.FindStringSubmatch(got.Text)
		if parts == nil || len(got.Text) > d.Budget || got.Outcome != report.Outcome || got.Page != report.Page {
			t.Fatalf("got %+v", got)
		}
		if !strings.HasPrefix(whole, parts[1]) || !strings.HasSuffix(whole, parts[3]) || d.get(parts[2]) != whole {
			t.Fatalf("got %q", got.Text)
		}
	})
}

func TestFitNeverOverwrites(t *testing.T) {
	d := newDesk(t).put("outputs/page_read-7.txt", "mine").put("outputs/page_read-7-2.txt/a", "")
	got := must(tools.Fit(&d.Files, "page_read/../7", transcript.Report{Text: strings.Repeat("x", 3000)}))
	if !strings.Contains(got.Text, "outputs/page_read-7-3.txt") || d.get("outputs/page_read-7.txt") != "mine" {
		t.Errorf("got %q", got.Text)
	}
}

func TestFitSaysWhenTheRestIsDropped(t *testing.T) {
	long := transcript.Report{Text: strings.Repeat("x", 3000)}
	blocked, full, broken := newDesk(t).put("outputs", "a file"), newDesk(t), newDesk(t)
	full.backend.Failure = api.Errorf(api.Limit, "the thread is full")
	for cause, d := range map[string]*desk{"is a file, not a folder": blocked, "the thread is full": full} {
		root := d.Tree.Root()
		got := must(tools.Fit(&d.Files, "label", long)).Text
		if !strings.Contains(got, "were dropped") || !strings.Contains(got, cause) || len(got) > d.Budget || d.Tree.Root() != root {
			t.Errorf("got %q", got)
		}
	}
	broken.backend.Failure = errors.New("the disk failed")
	if _, err := tools.Fit(&broken.Files, "label", long); !errors.Is(err, broken.backend.Failure) {
		t.Errorf("got %v", err)
	}
}
