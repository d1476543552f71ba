package ollama

import (
	"encoding/json"

	"bobbin/shared/api"
	"bobbin/shared/internal/provider"
	"bobbin/shared/internal/strictjson"
	"bobbin/shared/transcript"
)

type pullLine struct {
	Status    string          `json:"status"`
	Digest    string          `json:"digest"`
	Completed int64           `json:"completed"`
	Total     int64           `json:"total"`
	Error     json.RawMessage `json:"error"`
}

// maxParts is far more layers than a model has.
const maxParts = 4096

// Pull has the server download a model, and reports its progress over all the parts seen so far.
func Pull(server provider.Server, model string, progress func(api.Pull)) error {
	body, err := strictjson.Marshal(map[string]any{"model": model, "stream": true})
	if err != nil {
		return err
	}
	pull := api.Pull{ModelRef: api.ModelRef{Connection: server.Connection.ID, Model: model}}
	type size struct{ completed, total int64 }
	parts := map[string]size{}
	return server.ReadLines(provider.BearerRequest(server.Connection, server.Connection.BaseURL+"/api/pull", body), func(data []byte) (bool, error) {
		var line pullLine
		switch err := provider.Unmarshal(data, &line); {
		case err == nil && provider.Present(line.Error):
			return false, api.Errorf(api.Invalid, "Ollama could not download the model %q. It said: “%s” Check the name, the network and the room on the disk, then try again.", model, provider.ParseError(line.Error).Words)
		case err != nil || line.Status == "" || len(line.Digest) > api.MaxNameBytes || len(parts) > maxParts:
			return false, provider.ErrForeign
		}
		if line.Digest != "" {
			total := min(max(line.Total, 0), 1<<40)
			before, now := parts[line.Digest], size{min(max(line.Completed, 0), total), total}
			pull.Completed += now.completed - before.completed
			pull.Total += now.total - before.total
			parts[line.Digest] = now
		}
		pull.Status = transcript.Clip(line.Status, api.MaxNameBytes)
		progress(pull)
		return line.Status == "success", nil
	})
}
