package cli

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"bobbin/companion/internal/terminal"
	"bobbin/shared/api"
)

func connectionCommand(data *folder) *cobra.Command {
	cmd := &cobra.Command{
		Use: "connection", Aliases: []string{"connections"}, Short: "Set up the servers of models",
		Args: cobra.NoArgs, RunE: data.command(needStore, listConnections),
	}
	named := func(use, short string, args cobra.PositionalArgs, job func(*session, []string) error) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Args: args, ValidArgsFunction: data.completeConnections(), RunE: data.command(needStore, job)}
	}
	cmd.AddCommand(
		addConnectionCommand(data),
		&cobra.Command{Use: "list", Short: "List the connections, without their keys", Args: cobra.NoArgs, RunE: cmd.RunE},
		named("key ID", "Save a connection's key, from the terminal or the standard input", cobra.ExactArgs(1), func(s *session, args []string) error {
			key, err := s.readKey()
			if err != nil {
				return err
			}
			return printCall(s, api.KeysPut, api.KeyParams{Connection: args[0], Key: key})
		}),
		named("models ID [WORDS]", "List a server's models", cobra.MinimumNArgs(1), listModels),
		named("use CONNECTION/MODEL", "Choose the model of new threads", cobra.ExactArgs(1), func(s *session, args []string) error {
			model, err := s.findModel(args[0])
			if err != nil {
				return err
			}
			return printCall(s, api.SettingsSet, api.SettingsChange{DefaultModel: &model})
		}),
		named("test [CONNECTION/MODEL]", "Send a model a very short request", cobra.MaximumNArgs(1), func(s *session, args []string) error {
			model, err := s.findModel(strings.Join(args, ""))
			if err != nil {
				return err
			}
			return printCall(s, api.ConnectionsTest, model, []string{model.Connection + "/" + model.Model + " answers."})
		}),
		named("remove ID", "Forget a connection and its key", cobra.ExactArgs(1), func(s *session, args []string) error {
			return printCall(s, api.ConnectionsDelete, api.ConnectionRef{Connection: args[0]})
		}),
	)
	return cmd
}

func addConnectionCommand(data *folder) *cobra.Command {
	cmd := &cobra.Command{
		Use: "add ID", Short: "Add a well-known server by its id, or any other with --url", Args: cobra.ExactArgs(1),
		Example: "  bobbin connection add ollama --model qwen3:8b\n  bobbin connection add work --url https://llm.example.org/v1 --key",
	}
	var known []string
	for _, preset := range api.Presets() {
		known = append(known, preset.ID)
	}
	cmd.Long = cmd.Short + ".\nThe well-known ones are " + strings.Join(known, ", ") + "."
	cmd.ValidArgsFunction = cobra.FixedCompletions(known, cobra.ShellCompDirectiveNoFileComp)
	address := cmd.Flags().String("url", "", "the server's base URL")
	kind := cmd.Flags().String("kind", "", "its wire format: chat (the default), responses, anthropic, gemini or ollama")
	model := cmd.Flags().StringP("model", "m", "", "the model for new threads")
	withKey := cmd.Flags().Bool("key", false, "read its key from the terminal or the standard input")
	cmd.RunE = data.command(needStore, func(s *session, args []string) (err error) {
		var preset api.Preset
		id, key := strings.TrimSpace(args[0]), ""
		if at := slices.Index(known, strings.ToLower(id)); at >= 0 {
			preset = api.Presets()[at]
		} else if *address == "" {
			return exitf(exitUsage, api.Invalid, "Give the --url of %.80q, or add one of these: %s.", id, strings.Join(known, ", "))
		}
		if *withKey {
			if key, err = s.readKey(); err != nil {
				return err
			}
		}
		added, err := call(s, api.ConnectionsPut, api.Connection{
			ID: id, Name: preset.Name, Kind: cmp.Or(api.ConnectionKind(*kind), preset.Kind, api.KindChat), BaseURL: cmp.Or(*address, preset.BaseURL),
		})
		if err == nil && *model != "" {
			_, err = call(s, api.SettingsSet, api.SettingsChange{DefaultModel: &api.ModelRef{Connection: id, Model: strings.TrimSpace(*model)}})
		}
		if err == nil && *withKey {
			_, err = call(s, api.KeysPut, api.KeyParams{Connection: id, Key: key})
		} else if err == nil {
			err = s.askForKey(added)
		}
		if err != nil {
			return err
		}
		return s.print(added)
	})
	return cmd
}

// readKey takes no argument, which the shell's history and the list of processes would show.
func (s *session) readKey() (string, error) {
	if !terminal.Is(s.cmd.InOrStdin()) {
		return s.readInput(64 << 10)
	}
	key, err := s.user.Secret(s.ctx, "Key:")
	return key, unanswered(err, "No key was given. Type it at a terminal, or pipe it in.")
}

// askForKey asks for that of a well-known server which needs one and has none.
func (s *session) askForKey(connection api.Connection) error {
	preset, found := api.PresetAt(connection.BaseURL)
	keys, err := s.keySources()
	if err != nil || !found || preset.Local || keys[connection.ID] != "" {
		return err
	}
	s.note(terminal.Plain, "It needs a key, from %s. Set %s, or save one now or with `bobbin connection key %s`.", preset.HelpURL, preset.KeyVariables[0], connection.ID)
	key, err := s.user.Secret(s.ctx, "Key (Enter for none):")
	if err == nil && strings.TrimSpace(key) != "" {
		_, err = call(s, api.KeysPut, api.KeyParams{Connection: connection.ID, Key: key})
	} else if errors.Is(err, terminal.ErrNobody) {
		return nil
	}
	return err
}

// keySources says, by connection, where its key is.
func (s *session) keySources() (map[string]string, error) {
	sources := map[string]string{}
	list, err := call(s, api.KeysList, api.Empty{})
	for _, key := range list.Keys {
		if sources[key.Connection] = "saved key"; key.Variable != "" {
			sources[key.Connection] = "$" + key.Variable
		}
	}
	return sources, err
}

func listConnections(s *session, _ []string) error {
	list, listErr := call(s, api.ConnectionsList, api.Empty{})
	settings, settingsErr := call(s, api.SettingsGet, api.Empty{})
	keys, keysErr := s.keySources()
	if err := cmp.Or(listErr, settingsErr, keysErr); err != nil {
		return err
	}
	var rows [][]string
	for _, connection := range list.Connections {
		row := []string{connection.ID, string(connection.Kind), connection.BaseURL, cmp.Or(keys[connection.ID], "no key")}
		if model := settings.DefaultModel; model != nil && model.Connection == connection.ID {
			row = append(row, "default: "+model.Model)
		}
		rows = append(rows, row)
	}
	return s.print(map[string]any{"connections": list.Connections, "keys": keys, "defaultModel": settings.DefaultModel}, rows...)
}

func (f *folder) completeConnections() cobra.CompletionFunc {
	return f.completing(needThreads, func(s *session) (offers []string, _ error) {
		list, err := call(s, api.ConnectionsList, api.Empty{})
		for _, connection := range list.Connections {
			offers = append(offers, offer(connection.ID, connection.BaseURL))
		}
		return offers, err
	})
}
