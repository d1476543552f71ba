package broker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"bobbin/shared/api"
	"bobbin/shared/internal/grant"
	"bobbin/shared/internal/lazy"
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
	// Final is the URL that redirects have led to.
	Final string `json:"final,omitempty"`
}

var errTooSlow = fmt.Errorf("it took longer than %d s", api.MaxHTTPSeconds)

// Fetch sends a script's request, and follows the redirects that its grant allows.
func (b Broker) Fetch(ctx context.Context, ticket *store.Ticket, request grant.Request) transcript.Report {
	if !ticket.Use() {
		return transcript.Reportf(transcript.OutcomeError, noTicket)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer b.Clock.AfterFunc(api.MaxHTTPSeconds*time.Second, func() { cancel(errTooSlow) })()
	for {
		response, err := b.HTTP.Do(ctx, request.HTTPRequest)
		if err != nil {
			return unanswered(ctx, request, err)
		} else if !grant.IsRedirect(response.Status) {
			return readResponse(ctx, request, response)
		}
		_ = response.Body.Close()
		if request.TakesRedirect {
			return answered(request, response, nil)
		}
		location := response.Header["location"]
		if request, err = request.Follow(response.Status, location); err != nil {
			return notFollowed(location, err)
		}
	}
}

func unanswered(ctx context.Context, request grant.Request, err error) transcript.Report {
	switch cause := strings.TrimPrefix(err.Error(), port.ErrNotSent.Error()+": "); {
	case errors.Is(err, port.ErrLocked):
		return transcript.Reportf(transcript.OutcomeError, "Nothing was sent, because the grant's secret is in the vault, which the user must unlock.")
	case !errors.Is(err, port.ErrNotSent):
		return cutOff(ctx, err)
	case request.Redirects > 0:
		return notFollowed(request.URL, fmt.Errorf("that could not be reached (%s)", cause))
	default:
		return transcript.Reportf(transcript.OutcomeError, "Nothing was sent (%s).", cause)
	}
}

func readResponse(ctx context.Context, request grant.Request, response port.HTTPResponse) transcript.Report {
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, api.MaxHTTPResponseBytes+1))
	switch {
	case err != nil:
		return cutOff(ctx, err)
	case len(body) > api.MaxHTTPResponseBytes:
		return transcript.Reportf(transcript.OutcomeError, "The request was made and had the status %d, but its response is over the limit of %d KiB. Ask for less at a time.",
			response.Status, api.MaxHTTPResponseBytes>>10)
	}
	return answered(request, response, body)
}

func cutOff(ctx context.Context, err error) transcript.Report {
	if errors.Is(context.Cause(ctx), errTooSlow) {
		err = errTooSlow
	}
	return transcript.Reportf(transcript.OutcomeUnknown, "The request was cut off (%s), so it may or may not have taken effect.", strings.TrimSuffix(err.Error(), "."))
}

func notFollowed(location string, cause error) transcript.Report {
	if location != "" {
		location = fmt.Sprintf(" to %.500q", location)
	}
	return transcript.Reportf(transcript.OutcomeError, "The request was made, and the server answered with a redirect%s. That was not followed, because %v. "+
		`Use the final URL, or give {redirect: "manual"} to take it as the response.`, location, cause)
}

var western = lazy.Regexp(`(?i)charset="?(iso-8859-1|latin1|windows-1252)\b`)

func answered(request grant.Request, response port.HTTPResponse, body []byte) transcript.Report {
	decoder := unicode.UTF8.NewDecoder()
	if western().MatchString(response.Header["content-type"]) {
		decoder = charmap.Windows1252.NewDecoder()
	}
	// Both decoders replace what they cannot read.
	text, _, _ := transform.Bytes(unicode.BOMOverride(decoder), body)
	delete(response.Header, "set-cookie")
	result := fetched{Status: response.Status, Text: string(text), Headers: response.Header, Data: body}
	if request.Redirects > 0 {
		result.Final = request.URL
	}
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(result) // It holds nothing that JSON cannot.
	return transcript.Report{Outcome: transcript.OutcomeOK, Text: encoded.String()}
}
