package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"bobbin/shared/api"
)

func grantCommand(data *folder) *cobra.Command {
	cmd := &cobra.Command{
		Use: "grant", Aliases: []string{"grants"}, Short: "Choose the URLs that scripts may call",
		Args: cobra.NoArgs, RunE: data.command(needStore, listGrants),
	}
	add := &cobra.Command{
		Use: "add URL", Short: "Let the scripts of every thread call a URL and all below it", Args: cobra.ExactArgs(1),
		Example: "  bobbin grant add https://api.example.org/v1\n" +
			"  echo \"Bearer $TOKEN\" | bobbin grant add api.example.org/v1 --methods GET,POST --header Authorization",
	}
	methods := add.Flags().StringSlice("methods", []string{"GET"}, "the methods to allow")
	header := add.Flags().String("header", "", "the name of a secret header, whose value is read from the terminal or the standard input")
	add.RunE = data.command(needStore, func(s *session, args []string) (err error) {
		var secret string
		if *header != "" {
			if secret, err = s.readKey(); err != nil {
				return err
			}
		}
		added, err := call(s, api.GrantsPut, api.HTTPGrant{Prefix: args[0], Methods: *methods, Header: *header})
		if err == nil && *header != "" {
			_, err = call(s, api.GrantsPutSecret, api.GrantSecretParams{Prefix: added.Prefix, Secret: secret})
		}
		if err != nil {
			return err
		}
		return s.print(added, grantRow(added, true))
	})
	cmd.AddCommand(add,
		&cobra.Command{Use: "list", Short: "List the grants, without their secrets", Args: cobra.NoArgs, RunE: cmd.RunE},
		&cobra.Command{
			Use: "remove URL", Short: "Withdraw a grant, and forget its secret", Args: cobra.ExactArgs(1),
			ValidArgsFunction: data.completing(needThreads, func(s *session) (offers []string, _ error) {
				list, err := call(s, api.GrantsList, api.Empty{})
				for _, grant := range list.Grants {
					offers = append(offers, grant.Prefix)
				}
				return offers, err
			}),
			RunE: data.command(needStore, func(s *session, args []string) error {
				return printCall(s, api.GrantsDelete, api.GrantRef{Prefix: args[0]})
			}),
		},
	)
	return cmd
}

func listGrants(s *session, _ []string) error {
	list, listErr := call(s, api.GrantsList, api.Empty{})
	secrets, secretsErr := call(s, api.GrantsListSecrets, api.Empty{})
	if err := cmp.Or(listErr, secretsErr); err != nil {
		return err
	}
	var rows [][]string
	for _, grant := range list.Grants {
		rows = append(rows, grantRow(grant, slices.Contains(secrets.Prefixes, grant.Prefix)))
	}
	return s.print(map[string]any{"grants": list.Grants, "secrets": secrets.Prefixes}, rows...)
}

func grantRow(grant api.HTTPGrant, hasSecret bool) []string {
	row := []string{grant.Prefix, strings.Join(grant.Methods, ",")}
	switch {
	case grant.Header == "":
		return row
	case hasSecret:
		return append(row, "secret in "+grant.Header)
	}
	return append(row, "needs a secret for "+grant.Header)
}
