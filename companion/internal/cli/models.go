package cli

import (
	"fmt"
	"strings"

	"bobbin/shared/api"
)

// findModel reads CONNECTION/MODEL. A model's own name may have slashes, and with one connection it is enough.
func (s *session) findModel(name string) (found api.ModelRef, _ error) {
	list, err := call(s, api.ConnectionsList, api.Empty{})
	if err != nil {
		return found, err
	} else if len(list.Connections) == 0 {
		return found, api.Errorf(api.NotFound, "No model is connected. Add one, as with `bobbin connection add ollama --model qwen3:8b`.")
	}
	if name = strings.TrimSpace(name); name == "" {
		settings, err := call(s, api.SettingsGet, api.Empty{})
		if err != nil {
			return found, err
		} else if settings.DefaultModel == nil {
			return found, api.Errorf(api.Invalid, "No model is chosen. Give --model, or choose one with `bobbin connection use CONNECTION/MODEL`.")
		}
		return *settings.DefaultModel, nil
	}
	for _, connection := range list.Connections {
		if model, is := strings.CutPrefix(name, connection.ID+"/"); is && len(connection.ID) > len(found.Connection) {
			found = api.ModelRef{Connection: connection.ID, Model: model}
		}
	}
	if only := list.Connections[0].ID; found.Connection == "" && len(list.Connections) == 1 && name != only {
		found = api.ModelRef{Connection: only, Model: name}
	}
	if found.Model == "" {
		return found, api.Errorf(api.Invalid, "%.100q is not CONNECTION/MODEL. `bobbin connection` and `bobbin connection models ID` list them.", name)
	}
	return found, nil
}

func listModels(s *session, args []string) error {
	all := api.ModelList{Models: []api.Model{}}
	for params := (api.ModelsParams{Connection: args[0], Query: strings.Join(args[1:], " "), Limit: 1000}); ; params.Cached = true {
		page, err := call(s, api.ModelsList, params)
		if err != nil {
			return err
		}
		all.Models, all.Total = append(all.Models, page.Models...), page.Total
		if params.Offset = len(all.Models); params.Offset >= page.Total || len(page.Models) == 0 {
			break
		}
	}
	var rows [][]string
	for _, model := range all.Models {
		window, price := "", ""
		if model.ContextTokens > 0 {
			window = fmt.Sprint(model.ContextTokens, " tokens")
		}
		if model.Price != nil {
			price = fmt.Sprintf("$%.4g in, $%.4g out a million", model.Price.Input, model.Price.Output)
		}
		rows = append(rows, []string{args[0] + "/" + model.ID, window, price})
	}
	return s.print(all, rows...)
}
