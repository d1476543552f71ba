package cli_test

import (
	"bufio"
	"encoding/json"
	"io"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"bobbin/shared/api"
)

// summarise gives "event TYPE" for an event, and the id with "ok" or the error's kind for a response.
func summarise(t *testing.T, output string) []string {
	t.Helper()
	var summary []string
	for line := range strings.Lines(output) {
		var message struct {
			ID     json.RawMessage
			Params *api.Event
			Error  *struct{ Data struct{ Kind string } }
		}
		must(t, json.Unmarshal([]byte(line), &message))
		switch {
		case message.Params != nil:
			summary = append(summary, "event "+string(message.Params.Type))
		case message.Error != nil:
			summary = append(summary, string(message.ID)+" "+message.Error.Data.Kind)
		default:
			summary = append(summary, string(message.ID)+" ok")
		}
	}
	return summary
}

func TestAPIAnswersEveryLineOfAPipe(t *testing.T) {
	input := "\uFEFF" + `{"jsonrpc":"2.0","id":1,"method":"meta.get"}` + "\r\n\r\n \t\n" +
		"not json\n" +
		`{"jsonrpc":"2.0","method":"meta.get"}` + "\n" +
		strings.Repeat("x", api.MaxLineBytes+1<<20) + "\n" +
		`{"jsonrpc":"2.0","id":"last","method":"settings.set","params":{"pageRead":true}}`
	result := run(t, t.TempDir(), input, "api")
	want := []string{"event ready", "1 ok", "null invalid", "null limit", "event settings", `"last" ok`}
	if got := summarise(t, result.stdout); result.code != 0 || result.stderr != "" || !slices.Equal(got, want) {
		t.Errorf("got %q, exit code %d and %q; want %q", got, result.code, result.stderr, want)
	}
}

// serve starts bobbin api, and waits for its first line.
func serve(t *testing.T, dir string) (cmd *exec.Cmd, stdin io.Writer, stdout io.Closer) {
	t.Helper()
	cmd = command(t, dir, "api")
	stdin, err := cmd.StdinPipe()
	must(t, err)
	output, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	_, err = bufio.NewReader(output).ReadString('\n')
	must(t, err)
	return cmd, stdin, output
}

func TestAPIHoldsItsFolderUntilASignal(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send a process a signal.")
	}
	dir := t.TempDir()
	cmd, _, _ := serve(t, dir)
	fail(t, dir, "in use by another Bobbin", "api")
	must(t, cmd.Process.Signal(syscall.SIGTERM))
	must(t, cmd.Wait())
	succeed(t, dir, "api")
}

func TestAPIEndsWhenItsOutputCloses(t *testing.T) {
	cmd, stdin, stdout := serve(t, t.TempDir())
	must(t, stdout.Close())
	_, err := io.WriteString(stdin, `{"jsonrpc":"2.0","id":1,"method":"meta.get"}`+"\n")
	must(t, err)
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("Wait = %v, want exit code 1", err)
	}
}
