package mcpclient

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"bobbin/shared/api"
)

// grace is how long a server has to end once its input has.
const grace = time.Second

// inherited is what a program needs to run. The rest of the environment may hold the keys of models.
var inherited = regexp.MustCompile(`(?i)^(PATH|PATHEXT|HOME|HOMEDRIVE|HOMEPATH|USER|USERNAME|USERPROFILE|LOGNAME|SHELL|COMSPEC|TERM|TZ|LANG|LC_\w+|XDG_\w+|` +
	`TMPDIR|TEMP|TMP|DISPLAY|WAYLAND_DISPLAY|(HTTPS?|NO)_PROXY|(LOCAL)?APPDATA|PROGRAMFILES|SYSTEMDRIVE|SYSTEMROOT|PROCESSOR_ARCHITECTURE)=`)

// process is a server that speaks over its standard streams.
type process struct {
	command  *exec.Cmd
	input    io.WriteCloser
	messages *io.PipeReader
	cancel   context.CancelFunc
	ended    chan struct{}

	mu sync.Mutex
	// complaints is the end of its standard error.
	complaints []byte
}

func start(saved record) (*process, error) {
	// Not the working folder: in a project that is not the user's own, npx or python would run that project's code.
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	folder := strings.TrimPrefix(saved.Cwd, "~/")
	if folder == "~" {
		folder = home
	} else if !filepath.IsAbs(folder) {
		folder = filepath.Join(home, folder)
	}
	words := append([]string{saved.Command}, saved.Args...)
	// Some clients take a whole command line.
	if _, err := exec.LookPath(saved.Command); err != nil {
		words = append(strings.Fields(saved.Command), saved.Args...)
	}
	if rest, inHome := strings.CutPrefix(words[0], "~/"); inHome {
		words[0] = filepath.Join(home, rest)
	}
	ctx, cancel := context.WithCancel(context.Background())
	command := exec.CommandContext(ctx, words[0], words[1:]...) //nolint:gosec // The user's own command.
	command.Dir, command.Env = folder, slices.DeleteFunc(os.Environ(), func(pair string) bool { return !inherited.MatchString(pair) })
	for name, value := range saved.Env {
		command.Env = append(command.Env, name+"="+value)
	}
	output, written := io.Pipe()
	p := &process{command: command, cancel: cancel, ended: make(chan struct{})}
	command.Stdout, command.Stderr, command.WaitDelay = written, p, grace
	endGroup := ownGroup(command)
	if p.input, err = command.StdinPipe(); err == nil {
		command.Cancel = p.input.Close
		err = command.Start()
	}
	if err != nil {
		cancel()
		return nil, err
	}
	go func() {
		_ = command.Wait() // lastWords gives its status.
		endGroup()
		close(p.ended)
		_ = written.Close()
	}()
	p.messages = messagesIn(output)
	return p, nil
}

// messagesIn passes over the banners and logs that many servers print among their messages.
func messagesIn(output *io.PipeReader) *io.PipeReader {
	messages, passed := io.Pipe()
	go func() {
		lines := bufio.NewScanner(output)
		lines.Buffer(nil, api.MaxMCPResultBytes)
		var err error
		for err == nil && lines.Scan() {
			if line := bytes.TrimSpace(lines.Bytes()); bytes.HasPrefix(line, []byte("{")) && bytes.Contains(line, []byte(`"jsonrpc"`)) {
				_, err = passed.Write(slices.Concat(line, []byte("\n")))
			}
		}
		if errors.Is(lines.Err(), bufio.ErrTooLong) {
			err = errOversized
		}
		_, _ = passed.CloseWithError(err), output.Close()
	}()
	return messages
}

func (p *process) transport() mcp.Transport {
	return &mcp.IOTransport{Reader: p.messages, Writer: p.input, MaxLineLength: -1}
}

func (p *process) Write(complaint []byte) (int, error) {
	const kept = 32 << 10
	p.mu.Lock()
	defer p.mu.Unlock()
	p.complaints = append(p.complaints, complaint...)
	p.complaints = p.complaints[max(0, len(p.complaints)-kept):]
	return len(complaint), nil
}

func (p *process) stop() {
	if p != nil {
		p.cancel()
		_ = p.messages.Close()
		<-p.ended
	}
}

// stopIfStuck ends a process that is not reading, unless written is called soon after ctx ends. A write to a pipe heeds no context.
func (p *process) stopIfStuck(ctx context.Context) (written func()) {
	done := make(chan struct{})
	forget := context.AfterFunc(ctx, func() {
		select {
		case <-done:
		case <-time.After(grace):
			p.stop()
		}
	})
	return func() {
		forget()
		close(done)
	}
}

// lastWords ends a process that has stopped speaking, and says how it ended. Secrets are blanked before the cut, which could halve one.
func (p *process) lastWords(blank func(string) string) string {
	const quoted = 400
	p.stop()
	p.mu.Lock()
	defer p.mu.Unlock()
	said := strings.TrimSpace(blank(string(p.complaints)))
	return "its program ended with " + p.command.ProcessState.String() + ": " + cmp.Or(strings.ToValidUTF8(said[max(0, len(said)-quoted):], ""), "it printed no error")
}
