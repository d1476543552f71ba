package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"bobbin/companion/internal/terminal"
	"bobbin/shared/api"
)

func packCommand(data *folder) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pack",
		Short: "List, install and remove packs: skills in the SKILL.md format",
		Long:  "List, install and remove packs. A message that starts with /NAME loads one, and so may the model.",
		Args:  cobra.NoArgs, RunE: data.command(needStore, listPacks),
	}
	onPack := func(use, short string, args int, job func(*session, []string) error) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(args), RunE: data.command(needStore, job)}
	}
	cmd.AddCommand(
		onPack("list", "List the installed packs, and the examples", 0, listPacks),
		installPackCommand(data),
		showPackCommand(data),
		onPack("enable NAME", "Let threads use a pack", 1, switchPack(true)),
		onPack("disable NAME", "Keep threads from using a pack", 1, switchPack(false)),
		onPack("remove NAME", "Remove a pack", 1, removePack),
		onPack("export NAME FILE", "Write a pack as a zip", 2, exportPack),
		onPack("unload NAME THREAD", "Take a pack out of one thread", 2, unloadPack),
	)
	return cmd
}

func listPacks(s *session, _ []string) error {
	list, err := call(s, api.PacksList, api.Empty{})
	if err != nil {
		return err
	}
	rows, installed := [][]string{{"NAME", "STATE", "DESCRIPTION"}}, map[string]bool{}
	for _, pack := range list.Packs {
		installed[pack.Name] = true
		rows = append(rows, []string{pack.Name, map[bool]string{true: "enabled", false: "disabled"}[pack.Enabled], terminal.Line(pack.Description, 80)})
	}
	for _, pack := range list.Examples {
		if !installed[pack.Name] {
			rows = append(rows, []string{pack.Name, "not installed", terminal.Line(pack.Description, 80)})
		}
	}
	return s.print(list, rows...)
}

func installPackCommand(data *folder) *cobra.Command {
	cmd := &cobra.Command{Use: "install FOLDER|ZIP|EXAMPLE", Short: "Show what a pack asks for, and install it", Args: cobra.ExactArgs(1)}
	yes := cmd.Flags().BoolP("yes", "y", false, "install it without asking")
	only := onlyFlag(cmd)
	cmd.RunE = data.command(needStore, func(s *session, args []string) error {
		return s.withPack(args[0], *only, false, func(source api.PackSource, offer api.PackOffer) (err error) {
			describePack(s.notes, offer)
			if offer.Replaces != "" {
				s.note(terminal.Plain, "It replaces the installed pack of this name.")
			}
			agreed := *yes
			if !agreed {
				agreed, err = s.user.Confirm(s.ctx, "Install it?")
			}
			if err != nil {
				return unanswered(err, "Nothing was installed. To agree, give --yes.")
			} else if !agreed {
				return api.Errorf(api.Conflict, "Nothing was installed.")
			}
			pack, err := call(s, api.PacksInstall, api.InstallParams{PackSource: source, Digest: offer.Pack.Digest})
			if err != nil {
				return err
			}
			return s.print(pack, []string{pack.Name})
		})
	})
	return cmd
}

func onlyFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("only", "", "where there are several packs, the `folder` of one, or the end of its path")
}

func showPackCommand(data *folder) *cobra.Command {
	cmd := &cobra.Command{Use: "show NAME|FOLDER|ZIP", Short: "Check a pack, and print what it asks for and its instructions", Args: cobra.ExactArgs(1)}
	only := onlyFlag(cmd)
	cmd.RunE = data.command(needStore, func(s *session, args []string) error {
		return s.withPack(args[0], *only, true, func(_ api.PackSource, offer api.PackOffer) error {
			if !s.json {
				describePack(s.out, offer)
				s.out.Linef(terminal.Plain, "\n%s", offer.Instructions)
			}
			return s.print(offer)
		})
	})
	return cmd
}

func describePack(to *terminal.Stream, offer api.PackOffer) {
	pack := offer.Pack
	to.Linef(terminal.Bold, "%s", pack.Name)
	to.Linef(terminal.Plain, "%s\nIt asks to:\n  - %s", pack.Description, strings.Join(pack.Asks, "\n  - "))
	if pack.Compatibility != "" {
		to.Linef(terminal.Plain, "Its author says: %s", pack.Compatibility)
	}
	for _, note := range offer.Notes {
		to.Linef(terminal.Plain, "%s", note)
	}
	to.Linef(terminal.Dim, "Digest %s", pack.Digest)
}

func switchPack(on bool) func(*session, []string) error {
	return func(s *session, args []string) error {
		return printCall(s, api.PacksUpdate, api.PackChange{Pack: args[0], Enabled: on})
	}
}

func removePack(s *session, args []string) error {
	return printCall(s, api.PacksRemove, api.PackRef{Pack: args[0]})
}

func exportPack(s *session, args []string) error {
	path, err := destination(args[1])
	if err != nil {
		return err
	}
	started, err := call(s, api.PacksExport, api.PackRef{Pack: args[0]})
	if err != nil {
		return err
	}
	if _, err := s.download(started, path); err != nil {
		return err
	}
	return s.print(map[string]string{"pack": args[0], "file": path})
}

func unloadPack(s *session, args []string) error {
	id, err := s.findID(args[1:])
	if err != nil {
		return err
	}
	return printCall(s, api.PacksUnload, api.ThreadPackRef{Thread: id, Pack: args[0]})
}
