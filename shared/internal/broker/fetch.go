package broker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"bobbin/shared/api"
	"bobbin/shared/internal/grant"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/store"
	"bobbin/shared/transcript"
)

// fetched is a response as the script's prelude reads it. The record of the call keeps only its start.
type fetched struct {
	Status  int               `json:"status"`
	Text    string            `json:"text"`
	Headers map[string]string `json:"headers"`
	Data    []byte            `json:"data"`
}

var errTooSlow = fmt.Errorf("it took longer than %d s", api.MaxHTTPSeconds)

// Fetch sends a script's request. It follows no redirect, since a browser does not show where one leads until it has gone there.
func (b Broker) Fetch(ctx context.Context, ticket *store.Ticket, request grant.Request) transcript.Report {
	if !ticket.Use() {
		return transcript.Reportf(transcript.OutcomeError, noTicket)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer b.Clock.AfterFunc(api.MaxHTTPSeconds*time.Second, func() { cancel(errTooSlow) })()
	response, err := b.HTTP.Do(ctx, request.HTTPRequest)
	switch {
	case errors.Is(err, port.ErrLocked):
		return transcript.Reportf(transcript.OutcomeError, "Nothing was sent, because the grant's secret is in the vault, which the user must unlock.")
	case errors.Is(err, port.ErrNotSent):
		return transcript.Reportf(transcript.OutcomeError, "Nothing was sent (%s).", strings.TrimPrefix(err.Error(), port.ErrNotSent.Error()+": "))
	case err != nil:
		return cutOff(ctx, err)
	}
	defer func() { _ = response.Body.Close() }()
	if slices.Contains([]int{301, 302, 303, 307, 308}, response.Status) {
		return redirected(request, response)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, api.MaxHTTPResponseBytes+1))
	switch {
	case err != nil:
		return cutOff(ctx, err)
	case len(body) > api.MaxHTTPResponseBytes:
		return transcript.Reportf(transcript.OutcomeError, "The request was made and had the status %d, but its response is over the limit of %d KiB. Ask for less at a time.",
			response.Status, api.MaxHTTPResponseBytes>>10)
	}
	return answered(response, body)
}

func cutOff(ctx context.Context, err error) transcript.Report {
	if errors.Is(context.Cause(ctx), errTooSlow) {
		err = errTooSlow
	}
	return transcript.Reportf(transcript.OutcomeUnknown, "The request was cut off (%s), so it may or may not have taken effect.", strings.TrimSuffix(err.Error(), "."))
}

func redirected(request grant.Request, response port.HTTPResponse) transcript.Report {
	if request.TakesRedirect {
		return answered(response, nil)
	}
	target := ""
	if location := response.Header["location"]; location != "" {
		target = fmt.Sprintf(" to %.500q", location)
	}
	return transcript.Reportf(transcript.OutcomeError,
		`The request was made, and the server answered with a redirect%s, which is never followed. Use the final URL, or give {redirect: "manual"} to take that as the response.`, target)
}

var western = regexp.MustCompile(`(?i)charset="?(iso-8859-1|latin1|windows-1252)\b`)

func answered(response port.HTTPResponse, body []byte) transcript.Report {
	decoder := unicode.UTF8.NewDecoder()
	if western.MatchString(response.Header["content-type"]) {
		decoder = charmap.Windows1252.NewDecoder()
	}
	// Both decoders replace what they cannot read.
	text, _, _ := transform.Bytes(unicode.BOMOverride(decoder), body)
	delete(response.Header, "set-cookie")
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(fetched{Status: response.Status, Text: string(text), Headers: response.Header, Data: body}) // It holds nothing that JSON cannot.
	return transcript.Report{Outcome: transcript.OutcomeOK, Text: encoded.String()}
}
