package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/transcript"
)

// scriptListAge spares a script's loop a listing for each call.
const scriptListAge = 5 * time.Second

// Token names the call in an approval, which is good only for these arguments to this version of the tool.
func (r Request) Token() string { return digest(r.entry.Key, r.Version, string(r.Args)) }

// Question asks leave for the call. doubted says that an earlier call had no known outcome.
func (r Request) Question(doubted, mayTrust bool) transcript.Report {
	var args bytes.Buffer
	_ = json.Indent(&args, r.Args, "", "  ") // Read has checked them.
	if args.Len() > 2*api.MaxMCPArgumentBytes {
		args = *bytes.NewBuffer(r.Args)
	}
	question := &transcript.Question{
		Kind: transcript.QuestionApproval, Text: fmt.Sprintf("Call %q on the MCP server %q?", r.Name, r.entry.Name), Detail: args.String(), Token: r.Token(),
	}
	if doubted {
		question.Text += " An earlier call gave no clear answer, and may have taken effect."
	} else if mayTrust {
		question.Trust = &transcript.MCPTrust{Server: r.entry.Name, Tool: r.Name, Version: digest(r.entry.Key, r.Version)}
	}
	return transcript.Report{Outcome: transcript.OutcomeQuestion, Question: question}
}

// Call sends a request at most once. Its outcome is unsent or unknown only if ctx ended, or, for a script, if the server left it unknown.
func (s *Servers) Call(ctx context.Context, request Request, inScript bool) transcript.Report {
	var maxAge time.Duration
	if inScript {
		maxAge = scriptListAge
	}
	used, err := s.ready(ctx, request.server, maxAge)
	if err == nil {
		defer s.release(used)
	}
	withdrawn := s.withdrawn(request)
	switch {
	case ctx.Err() != nil:
		return transcript.Report{Outcome: transcript.OutcomeUnsent}
	case withdrawn != "":
		return request.failure("%s. The call was not sent.", withdrawn)
	case err != nil:
		return request.failure("%s. The call was not sent.", trouble(err, false))
	}
	limited, cancel := s.within(ctx, time.Duration(request.entry.Timeout)*time.Second)
	defer cancel()
	answer, err := used.Request(limited, "tools/call", encode(object{"name": request.Name, "arguments": request.Args}))
	var report transcript.Report
	if err = causeOf(limited, err); err == nil {
		report, err = request.readResult(answer, inScript)
	}
	if err != nil {
		return s.failed(request, err, inScript)
	}
	if !inScript {
		s.relist(ctx, request.server, used)
	}
	return report
}

// withdrawn says why a tool is no longer the one that the model or the user decided on.
func (s *Servers) withdrawn(request Request) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	target := request.server
	switch tool, listed := target.tool(request.Name); {
	case target.gone || target.Off || (listed && target.useOf(tool) == api.MCPUseOff):
		return fmt.Sprintf("or its tool %q has just been turned off", request.Name)
	case !listed:
		return fmt.Sprintf("no longer has the tool %q", request.Name)
	case tool.Version != request.Version:
		return fmt.Sprintf("has redefined the tool %q; look at it again before you call it", request.Name)
	}
	return ""
}

func (r Request) failure(format string, args ...any) transcript.Report {
	return transcript.Reportf(transcript.OutcomeError, "The MCP server %q %s", r.entry.Name, fmt.Sprintf(format, args...))
}

func (s *Servers) failed(request Request, err error, inScript bool) transcript.Report {
	if errors.Is(err, context.Canceled) {
		return transcript.Reportf(transcript.OutcomeUnknown, "The call to the MCP server %q was cut off, so it may or may not have taken effect.", request.entry.Name)
	}
	fault := faultOf(err)
	s.mu.Lock()
	if fault != port.MCPAnswered {
		request.server.listed = 0
	}
	if _, slow := errors.AsType[slowError](err); !slow && (fault == "" || fault == port.MCPUnauthorized) {
		s.noteFailure(request.server, err)
	}
	s.mu.Unlock()
	switch fault {
	case port.MCPLocked, port.MCPUnauthorized, port.MCPRefused:
		return request.failure("%s. The tool did not run.", trouble(err, true))
	case port.MCPAnswered:
		return request.failure("%s.", trouble(err, true))
	case port.MCPOversized, port.MCPMalformed:
	}
	if request.ReadOnly {
		return request.failure("%s.", trouble(err, true))
	}
	report := request.failure("%s. The call may have taken effect: check before you repeat it.", trouble(err, true))
	// A script that is told "unknown" makes no more calls.
	if report.Doubt = request.Alias; inScript {
		report.Outcome = transcript.OutcomeUnknown
	}
	return report
}
