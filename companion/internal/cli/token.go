package cli

import (
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"bobbin/companion/internal/auth"
	"bobbin/shared/api"
)

func tokenCommand(data *folder) *cobra.Command {
	cmd := &cobra.Command{Use: "token", Short: "Make, list and revoke the tokens of bobbin serve"}
	create := &cobra.Command{Use: "new NAME", Short: "Print a new token", Args: cobra.ExactArgs(1)}
	scope := scopeFlags(create)
	create.RunE = data.printing(func(dir auth.Dir, args []string) (string, error) {
		return dir.NewToken(auth.Token{Name: args[0], Scope: scope()})
	})
	list := &cobra.Command{Use: "list", Short: "List the tokens, without their secrets", Args: cobra.NoArgs}
	list.RunE = func(cmd *cobra.Command, _ []string) error {
		tokens, err := auth.Dir(data.path).Tokens()
		if err != nil {
			return err
		}
		columns := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		for _, token := range tokens {
			fmt.Fprintf(columns, "%s\t%s\t%s\t%s\n", token.ID, token.Scope, token.Created.Local().Format(time.DateOnly), token.Name)
		}
		return columns.Flush()
	}
	revoke := &cobra.Command{Use: "revoke ID", Short: "End a token, at once", Args: cobra.ExactArgs(1)}
	revoke.RunE = func(_ *cobra.Command, args []string) error { return auth.Dir(data.path).Revoke(args[0]) }
	cmd.AddCommand(create, list, revoke)
	return cmd
}

func pairCommand(data *folder) *cobra.Command {
	cmd := &cobra.Command{Use: "pair", Short: "Print a code that pairs one device within ten minutes", Args: cobra.NoArgs}
	scope := scopeFlags(cmd)
	cmd.RunE = data.printing(func(dir auth.Dir, _ []string) (string, error) { return dir.NewCode(scope()) })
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

// printing makes a command that prints one secret, and nothing else.
func (f *folder) printing(secret func(auth.Dir, []string) (string, error)) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if f.path == "" {
			return errNoFolder
		}
		made, err := secret(auth.Dir(f.path), args)
		if err == nil {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), made)
		}
		return err
	}
}
