package cli_test

import (
	"slices"
	"testing"

	"bobbin/shared/enginetest"
)

var questions = enginetest.Call("ask", `{"kind":"progress","text":"Halfway","percent":50}`).
	And("ask", `{"kind":"confirm","text":"Go\u001b[2J on?"}`).
	And("ask", `{"kind":"choose","text":"Where?","options":["Köln","Paris"]}`).
	And("ask", `{"kind":"form","text":"Details","fields":[{"name":"nights","type":"number"},{"name":"why","type":"lines"},
		{"name":"meals","type":"choices","options":["lunch","tea","supper"]},{"name":"bike","type":"boolean","default":true}]}`).
	And("ask", `{"kind":"text","text":"More?"}`)

func (p *project) wantAnswers() {
	p.Helper()
	got := p.model.Requests()[1].Results()
	want := []string{
		"Shown.", "The user answered yes.", `The user answered: "Paris"`,
		`The user answered: {"bike":true,"meals":["lunch","supper"],"nights":3,"why":"a=b\nc"}`,
	}
	if !slices.Equal(got[:4], want) {
		p.Errorf("the model got %q, want %q", got, want)
	}
	p.shows(got[4], "denied: The user chose not to answer")
}

func TestQuestionsAreAnsweredAtTheTerminal(t *testing.T) {
	p := newProject(t, nil, questions, enginetest.Say("Done."))
	user := p.sit("run", "--no-folder", "Plan")
	p.shows(user.await("[yes/no]"), "[50%] Halfway", `Bobbin asks: Go\x1b[2J on?`)
	for _, step := range [][2]string{
		{"y", "2. Paris"}, {"3", "must be one of"}, {"2", "nights: "}, {"few", "must be a number"}, {"3", "why"},
		{`a=b\`, "… "}, {"c", "their numbers"}, {"3, 1", "[true]"}, {"", "More?"}, {"-", "Done."},
	} {
		user.say(step[0])
		user.await(step[1])
	}
	must(t, user.cmd.Wait())
	p.wantAnswers()
}

func TestQuestionsAreAnsweredByFlags(t *testing.T) {
	p := newProject(t, nil, questions, enginetest.Say("Done."))
	p.shows(p.want(3, "run", "Plan").stderr, "--answer yes")
	p.shows(p.want(3, "continue", "--answer", "yes").stderr, "1. Köln", "--answer VALUE")
	p.shows(p.want(1, "continue", "--answer", "Rome").stderr, "must be one of")
	p.shows(p.want(3, "continue", "--answer", "paris").stderr, "NAME=VALUE", "`meals`")
	p.want(3, "continue", "--answer", "nights=3", "--answer", "why=a=b\nc", "--answer", "meals=supper", "--answer", "meals=lunch")
	p.want(0, "continue", "--deny")
	p.wantAnswers()
}
