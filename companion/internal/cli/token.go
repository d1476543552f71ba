package cli

import (
	"time"

	"github.com/spf13/cobra"

	"bobbin/companion/internal/auth"
	"bobbin/companion/internal/terminal"
	"bobbin/shared/api"
)

func tokenCommand(data *folder) *cobra.Command {
	cmd := &cobra.Command{
		Use: "token", Aliases: []string{"tokens"}, Short: "Make, list and revoke the tokens of bobbin serve",
		Args: cobra.NoArgs, RunE: data.command(needNoEngine, listTokens),
	}
	create := &cobra.Command{Use: "new NAME", Short: "Print a new token", Args: cobra.ExactArgs(1), ValidArgsFunction: cobra.NoFileCompletions}
	scope := scopeFlags(create)
	create.RunE = data.command(needNoEngine, func(s *session, args []string) error {
		token, err := auth.Dir(s.dir).NewToken(auth.Token{Name: args[0], Scope: scope()})
		if err != nil {
			return err
		}
		return s.print(map[string]any{"token": token, "scope": scope()}, []string{token})
	})
	list := &cobra.Command{Use: "list", Short: "List the tokens, without their secrets", Args: cobra.NoArgs, RunE: cmd.RunE}
	revoke := &cobra.Command{Use: "revoke ID", Short: "End a token, at once", Args: cobra.ExactArgs(1)}
	revoke.RunE = data.command(needNoEngine, func(s *session, args []string) error {
		if err := auth.Dir(s.dir).Revoke(args[0]); err != nil {
			return err
		}
		return s.print(api.Empty{})
	})
	revoke.ValidArgsFunction = data.completing(needNoEngine, func(s *session) (offers []string, _ error) {
		tokens, err := auth.Dir(s.dir).Tokens()
		for _, token := range tokens {
			offers = append(offers, offer(token.ID, token.Name))
		}
		return offers, err
	})
	cmd.AddCommand(create, list, revoke)
	return cmd
}

func listTokens(s *session, _ []string) error {
	tokens, err := auth.Dir(s.dir).Tokens()
	if err != nil {
		return err
	}
	var rows [][]string
	for _, token := range tokens {
		rows = append(rows, []string{token.ID, string(token.Scope), token.Created.Local().Format(time.DateOnly), token.Name})
	}
	return s.print(map[string]any{"tokens": tokens}, rows...)
}

func pairCommand(data *folder) *cobra.Command {
	cmd := &cobra.Command{Use: "pair", Short: "Print a code that pairs one device within ten minutes", Args: cobra.NoArgs}
	scope := scopeFlags(cmd)
	cmd.RunE = data.command(needNoEngine, func(s *session, _ []string) error {
		code, err := auth.Dir(s.dir).NewCode(scope())
		if err != nil {
			return err
		}
		err = s.print(map[string]any{"code": code, "scope": scope()}, []string{code})
		if _, running := auth.Dir(s.dir).Announced(); !running && terminal.Is(cmd.ErrOrStderr()) {
			s.note(terminal.Dim, "No host is running on %s. Start it with `bobbin serve`.", s.dir)
		}
		return err
	})
	return cmd
}

func scopeFlags(cmd *cobra.Command) func() api.Scope {
	browser := cmd.Flags().Bool("browser", false, "only for threads of its own")
	runner := cmd.Flags().Bool("runner", false, "only for commands")
	cmd.MarkFlagsMutuallyExclusive("browser", "runner")
	return func() api.Scope {
		switch {
		case *browser:
			return api.ScopeBrowser
		case *runner:
			return api.ScopeRunner
		}
		return api.ScopeFull
	}
}
