package tools

import (
	"encoding/json"

	"bobbin/shared/internal/strictjson"
	"bobbin/shared/transcript"
)

// pageFrame is what the executor gets beside a model's arguments, which can never set it.
type pageFrame struct {
	Room pageRoom `json:"room"`
	// Keep asks for the whole of a page of which only a part fits.
	Keep bool       `json:"keep,omitempty"`
	Most *imageSize `json:"most,omitempty"`

	chars int
}

type imageSize struct {
	Side   int `json:"side"`
	Pixels int `json:"pixels"`
}

// pageCall makes a Tool.Outside that checks its arguments with clean, and calls the executor once.
func pageCall[Args any](name string, clean func(*Args, *pageFrame) error) func(App, string) transcript.Report {
	return func(app App, arguments string) transcript.Report {
		var args Args
		frame := pageFrame{chars: defaultPageChars}
		if app.Budget() == WholeBudget {
			frame.chars = maxPageChars
		}
		if err := strictjson.Decode([]byte(arguments), &args); err != nil {
			return badPageCall(err)
		}
		if err := clean(&args, &frame); err != nil {
			return badPageCall(err)
		}
		frame.Room = roomFor(app, frame.chars).less(keptNoteBytes)
		fields := map[string]json.RawMessage{}
		for _, part := range []any{args, frame} {
			encoded, err := json.Marshal(part)
			if err == nil {
				err = json.Unmarshal(encoded, &fields)
			}
			if err != nil {
				return badPageCall(err)
			}
		}
		return markPageText(app.Call(name, fields))
	}
}
