package index

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

func TestSearchWorksInEveryScript(t *testing.T) {
	ix, _ := open(t)
	for _, test := range []struct{ text, query, match string }{
		{"The Prices are in", "PRICE", "Prices"},
		{"two words here", "here tw", "here"},
		{"two words here", "two gone", ""},
		{"enterprise", "prise", ""},
		{"un Café noir", "cafe", "Café"},
		{"un cafe\u0301 noir", "caf\u00e9", "cafe\u0301"},
		{"Die Straße in Łódź", "STRASSE lodz", "Straße"},
		{"İSTANBUL ılık", "istanbul ilik", "İSTANBUL"},
		{"Tiếng Việt đẹp", "viet dep", "Việt"},
		{"ＦＵＬＬ ﬁle", "full file", "ＦＵＬＬ"},
		{"Ο ΚΌΣΜΟΣ", "κοσμος", "ΚΌΣΜΟΣ"},
		{"Новогодняя Ёлка", "елк", "Ёлка"},
		{"我想买一台电脑。", "电", "电"},
		{"我想买一台电脑。", "电脑", "电脑"},
		{"我想买一台电脑。", "脑电", ""},
		{"新的iPhone手机", "iphone", "iPhone"},
		{"東京タワーへ行きました", "東京", "東京"},
		{"東京タワーへ行きました", "ﾀﾜｰ", "タワー"},
		{"がっこう", "が", "が"},
		{"がっこう", "か", ""},
		{"서울에서 만나요", "서울", "서울"},
		{"대한민국", "민국", "민국"},
		{"대한민국", "미", ""},
		{"ฉันชอบดื่มน้ำมาก", "น้ำ", "น้ำ"},
		{"ฉันชอบดื่มน้ำมาก", "ช", "ช"},
		{"ฉันชอบดื่มน้ำมาก", "มา", "มา"},
		{"مَرْحَبًا يا أحمد", "مرحبا احمد", "مَرْحَبًا"},
		{"שָׁלוֹם עולם", "שלום", "שָׁלוֹם"},
		{"मुझे किताबें पसंद हैं", "किताब", "किताबें"},
		{"मुझे किताबें पसंद हैं", "कुतुब", ""},
		{"done🎉🚀!", "🚀", "🚀"},
		{"nice 👍🏽 ❤️", "👍 ❤", "👍🏽"},
		{"see prices_2024.csv now", "prices_2024.csv", "prices_2024.csv"},
		{"I don’t know", "don't", "don’t"},
		{"C or C++", "c++", "C++"},
		{"cats", "c++", ""},
		{"this OR that", `"this" OR (that*`, "this"},
		{"this", "this OR that", ""},
		{"this not that", "this NOT that", "this"},
		{"folded near", "folded: ^NEAR( -{", "folded"},
		{"anything", `" * - ()`, ""},
		{"a\x00b \xff c", "b\x00c", "b c"},
		{strings.Repeat("x", 500), strings.Repeat("x", 200), strings.Repeat("x", 500)},
		{"a", strings.Repeat("a ", 256), "a"},
	} {
		check(ix.Sync(api.ThreadSummary{ID: "t", Title: test.text}, newestFirst(said(test.text), new(int))))
		var got, want []string
		for _, hit := range must(ix.Search(test.query, 10)) {
			got = append(got, hit.Match)
		}
		if test.match != "" {
			want = []string{test.match, test.match}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q in the title and text %q matched %q, want %q", test.query, test.text, got, want)
		}
		check(ix.Remove("t"))
	}
}

func TestAnyWordOfATextFindsIt(t *testing.T) {
	ix, _ := open(t)
	rapid.Check(t, func(t *rapid.T) {
		fields := rapid.SliceOfN(rapid.StringN(1, 8, -1), 1, 4).Draw(t, "fields")
		typed := rapid.SampledFrom(fields).Draw(t, "query")
		syncLine(ix, "t", nil)
		syncLine(ix, "t", said(strings.Join(fields, " ")))
		hits := must(ix.Search(typed, 1))
		if len(parseQuery(typed)) > 0 && (len(hits) != 1 || hits[0].Match == "") {
			t.Fatalf("got %+v", hits)
		}
	})
}

func TestHitsAreTitlesAndThenTheNewestMessages(t *testing.T) {
	ix, _ := open(t)
	line := said("old tea", "green\n\ttea, please", strings.Repeat("é", 100)+" tea "+strings.Repeat("é", 100))
	check(ix.Sync(api.ThreadSummary{ID: "t", Title: "Tea time"}, newestFirst(line, new(int))))
	want := []api.SearchHit{
		{Thread: "t", Title: "Tea time", Match: "Tea", After: " time"},
		{Thread: "t", Title: "Tea time", Message: 3, Before: strings.Repeat("é", 29) + " ", Match: "tea", After: " " + strings.Repeat("é", 79)},
		{Thread: "t", Title: "Tea time", Message: 2, Before: "green ", Match: "tea", After: ", please"},
	}
	if got := must(ix.Search("tea", 3)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	if _, err := ix.Search(strings.Repeat("a", api.MaxNameBytes+1), 1); api.KindOf(err) != api.Limit {
		t.Errorf("a long query gave %v", err)
	}
}

func TestOnlyWhatWasSaidAndTheStartOfResultsIsIndexed(t *testing.T) {
	ix, _ := open(t)
	long := "word" + strings.Repeat(" ", maxResultBytes) + "late"
	syncLine(ix, "t", []transcript.Message{
		{ID: 1, Role: transcript.RoleSetup, Blocks: transcript.TextBlocks("word")},
		{ID: 2, Role: transcript.RoleUser, Blocks: transcript.TextBlocks(long)},
		{ID: 3, Role: transcript.RoleAssistant, Blocks: []transcript.Block{{Type: transcript.BlockReasoning, Text: "late"}, {Type: transcript.BlockText, Text: "word"}}},
		{ID: 4, Role: transcript.RoleTool, Blocks: []transcript.Block{{Type: transcript.BlockResult, Text: long}}},
		{ID: 5, Role: transcript.RoleSummary, Blocks: transcript.TextBlocks("word")},
	})
	if early, late := found(ix, "word"), found(ix, "late"); !slices.Equal(early, []int64{4, 3, 2}) || !slices.Equal(late, []int64{2}) {
		t.Errorf("found %v and %v", early, late)
	}
}
