package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"bobbin/companion/internal/reach"
	"bobbin/companion/internal/terminal"
	"bobbin/shared/api"
)

// session is one command at work: its engine, its outputs and its user.
type session struct {
	ctx    context.Context
	cmd    *cobra.Command
	dir    string
	engine reach.Engine
	json   bool
	// out takes what the command is for, and notes all else. With --json, notes go nowhere and nobody is asked.
	out, notes *terminal.Stream
	user       *terminal.User
}

// need says what a command needs of the folder.
type need int

const (
	needNoEngine need = iota
	// needThreads keeps a mistyped --dir from becoming an empty store that looks sound.
	needThreads
	needStore
	// needTurns is the only one that lets a turn go on.
	needTurns
)

// command makes a command's function of a job.
func (f *folder) command(needs need, job func(s *session, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) (err error) {
		s := &session{ctx: cmd.Context(), cmd: cmd, dir: f.path, out: terminal.NewStream(cmd.OutOrStdout()), notes: terminal.NewStream(cmd.ErrOrStderr())}
		if s.json = wantsJSON(cmd); s.json {
			s.notes = terminal.NewStream(io.Discard)
		}
		s.user = terminal.NewUser(cmd.InOrStdin(), s.notes)
		if s.engine, err = f.reach(needs); err != nil {
			return err
		}
		err = job(s, args)
		s.endLines()
		if s.engine != nil {
			err = errors.Join(err, s.engine.Close())
		}
		return cmp.Or(err, s.out.Err)
	}
}

func wantsJSON(cmd *cobra.Command) bool {
	wanted, _ := cmd.Root().PersistentFlags().GetBool("json")
	return wanted
}

func call[P, R any](s *session, method api.Method[P, R], params P) (R, error) {
	return method.Call(s.ctx, s.engine, params)
}

func (s *session) endLines() {
	s.out.EndLine()
	s.notes.EndLine()
}

func (s *session) note(style terminal.Style, format string, args ...any) {
	s.endLines()
	s.notes.Linef(style, format, args...)
}

// print gives a result as JSON, or else as a table of rows.
func (s *session) print(result any, rows ...[]string) error {
	if s.json {
		s.out.Print(terminal.Plain, terminal.JSON(result))
		return nil
	}
	const longestCell = 4096
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for at, cell := range row {
			row[at] = terminal.Line(cell, longestCell)
		}
		_, _ = io.WriteString(columns, strings.TrimRight(strings.Join(row, "\t"), "\t")+"\n")
	}
	err := columns.Flush()
	s.out.Print(terminal.Plain, text.String())
	return err
}

// readInput reads the standard input to its end, and refuses more than a limit.
func (s *session) readInput(most int64) (string, error) {
	data, err := terminal.Await(s.ctx, func() ([]byte, error) { return io.ReadAll(io.LimitReader(s.cmd.InOrStdin(), most+1)) })
	if int64(len(data)) > most {
		return "", api.Errorf(api.Limit, "The standard input is longer than %d bytes.", most)
	}
	return strings.TrimPrefix(string(data), "\uFEFF"), err
}

func printCall[P, R any](s *session, method api.Method[P, R], params P, rows ...[]string) error {
	result, err := call(s, method, params)
	if err != nil {
		return err
	}
	return s.print(result, rows...)
}

func ifGiven[T any](s *session, flag string, get func(string) (T, error)) *T {
	if value, err := get(flag); err == nil && s.cmd.Flags().Changed(flag) {
		return &value
	}
	return nil
}
