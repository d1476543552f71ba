package enginetest

import (
	"slices"
	"strings"

	"bobbin/shared/api"
)

var connectionChecks = []func(*trial){
	connectionIsTidiedListedAndTested,
	wrongURLIsNamed,
	serverThatIsDownIsNamed,
	keyIsSentAndNeverShown,
	keyStaysWithItsOrigin,
	keyGoesWithItsConnection,
}

func connectionIsTidiedListedAndTested(t *trial) {
	t.forEachKind(func(t *trial, kind api.ConnectionKind) {
		model := NewModel(echo)
		model.Models = []string{"large", "small"}
		origin := t.host.Serve(t.T, model)
		want := api.Connection{ID: uniqueWord(), Kind: kind, BaseURL: origin + map[api.ConnectionKind]string{api.KindAnthropic: "/v1", api.KindChat: "/v1", api.KindGemini: "/v1beta", api.KindResponses: "/v1"}[kind]}
		same(t, "the connection", do(t, api.ConnectionsPut, api.Connection{ID: want.ID, Kind: kind, BaseURL: " " + origin + "/v1/\n"}), want)
		same(t, "it is listed", slices.Contains(do(t, api.ConnectionsList, api.Empty{}).Connections, want), true)
		same(t, "the models", modelIDs(do(t, api.ModelsList, api.ModelsParams{Connection: want.ID})), model.Models)
		do(t, api.ConnectionsTest, api.ModelRef{Connection: want.ID, Model: "small"})
		refuse(t, api.Invalid, api.ConnectionsTest, api.ModelRef{Connection: want.ID, Model: "huge"}, `does not have the model "huge"`)
	})
}

// mend points the thread's connection at a server that works, and finishes the turn that failed.
func (s subject) mend(connection api.Connection) {
	s.t.Helper()
	connection.BaseURL = s.t.host.Serve(s.t.T, NewModel(echo))
	do(s.t, api.ConnectionsPut, connection)
	do(s.t, api.TurnRetry, s.resume())
	s.settle(api.StatusIdle)
	s.wantLine("user: Kept.", "assistant: Kept.")
}

func wrongURLIsNamed(t *trial) {
	connection := t.connect(api.KindChat, NewModel(echo))
	connection.BaseURL = strings.Replace(connection.BaseURL, "/v1", "/wrong/v1", 1)
	s := t.threadAt(do(t, api.ConnectionsPut, connection), nil, 0)
	refuse(t, api.Invalid, api.ModelsList, api.ModelsParams{Connection: connection.ID}, connection.BaseURL, "404")
	s.send("Kept.")
	t.wantText(s.settle(api.StatusFailed).Reason, connection.BaseURL, "404", "URL")
	s.mend(connection)
}

func serverThatIsDownIsNamed(t *trial) {
	var connection api.Connection
	t.run("while it is up", func(t *trial) { connection = t.connect(api.KindOllama, NewModel(echo)) })
	refuse(t, api.Unavailable, api.ConnectionsTest, api.ModelRef{Connection: connection.ID, Model: ModelName}, connection.BaseURL, "Start Ollama")
	s := t.threadAt(connection, nil, 0)
	s.send("Kept.")
	t.wantText(s.settle(api.StatusFailed).Reason, connection.BaseURL, "Start Ollama")
	s.mend(connection)
}

// keyedThread is a thread on a model that demands a key, which is saved.
func keyedThread(t *trial) (subject, api.Connection) {
	t.Helper()
	model := NewModel(echo)
	model.Key = "sk-" + uniqueWord() + uniqueWord()
	connection := t.connect(api.KindChat, model)
	do(t, api.KeysPut, api.KeyParams{Connection: connection.ID, Key: " " + model.Key + "\r\n"})
	return t.threadAt(connection, model, 0), connection
}

func keyIsSentAndNeverShown(t *trial) {
	s, connection := keyedThread(t)
	right, wrong := s.model.Key, "sk-"+uniqueWord()+uniqueWord()
	s.model.SetScript(Sequence(Say("Your key is " + right + ".")))
	s.ask("Repeat my key.")

	do(t, api.KeysPut, api.KeyParams{Connection: connection.ID, Key: wrong})
	_, tested := api.ConnectionsTest.Call(t.Context(), t, api.ModelRef{Connection: connection.ID, Model: ModelName})
	t.wantError("a test with a wrong key", tested, api.Unauthorized, "API key")
	s.send("Again.")
	t.wantText(s.settle(api.StatusFailed).Reason, "did not accept the API key", "Incorrect API key provided")
	t.wantText(s.wantRequests(3).Refused, wrong)

	t.eventually("the last event", func() bool {
		return slices.ContainsFunc(s.events(api.EventStatus), func(event api.Event) bool { return event.Status == api.StatusFailed })
	})
	shown := toJSON([]any{tested.Error(), s.get(), s.messages(), t.session.Events(), do(t, api.KeysList, api.Empty{}), do(t, api.ConnectionsList, api.Empty{})})
	t.wantText(shown, "Your key is ")
	t.wantNoText(shown, right)
	t.wantNoText(shown, wrong)
}

func keyStaysWithItsOrigin(t *trial) {
	s, connection := keyedThread(t)
	saved := api.KeyInfo{Connection: connection.ID, Origin: strings.TrimSuffix(connection.BaseURL, "/v1")}
	same(t, "the key is listed", slices.Contains(do(t, api.KeysList, api.Empty{}).Keys, saved), true)

	s.model = NewModel(echo)
	do(t, api.ConnectionsPut, api.Connection{ID: connection.ID, Kind: api.KindChat, BaseURL: t.host.Serve(t.T, s.model)})
	s.send("Kept.")
	t.wantText(s.settle(api.StatusFailed).Reason, "key", saved.Origin)
	s.wantRequests(0)

	do(t, api.KeysDelete, api.ConnectionRef{Connection: connection.ID})
	do(t, api.TurnRetry, s.resume())
	s.settle(api.StatusIdle)
	same(t, "the header", s.wantRequests(1).Header["authorization"], "")
}

func keyGoesWithItsConnection(t *trial) {
	s, connection := keyedThread(t)
	refuse(t, api.Invalid, api.KeysPut, api.KeyParams{Connection: connection.ID, Key: "sk-a\r\nX-Other: b"})
	s.ask("Before.")
	do(t, api.ConnectionsDelete, api.ConnectionRef{Connection: connection.ID})
	t.wantNoText(toJSON(do(t, api.KeysList, api.Empty{})), connection.ID)
	refuse(t, api.NotFound, api.KeysPut, api.KeyParams{Connection: connection.ID, Key: s.model.Key}, connection.ID)
	s.wantLine("user: Before.", "assistant: Before.")

	do(t, api.ConnectionsPut, connection)
	s.send("After.")
	s.settle(api.StatusFailed)
	same(t, "the header", s.wantRequests(2).Header["authorization"], "")
}
