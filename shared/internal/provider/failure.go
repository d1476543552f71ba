package provider

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/transcript"
)

// answer is a response that holds no reply, with what is needed to explain it.
type answer struct {
	connection api.Connection
	model      string
	// request is nil unless a reply was asked for.
	request *Request
	status  int
	header  map[string]string
	now     time.Time
}

// Unanswered is the reply to a request for which port.HTTP.Do returned err.
func Unanswered(connection api.Connection, err error) transcript.Reply {
	origin := Origin(connection.BaseURL)
	stall, stalled := errors.AsType[*StallError](err)
	switch {
	case stalled:
		return transcript.Reply{Outcome: transcript.OutcomeUnknown, Failure: stall.failure(origin)}
	case errors.Is(err, port.ErrLocked):
		return failed(failuref(transcript.FailureLocked, "The key for %s is in the vault, which is locked. Nothing was sent. Unlock the vault, then try again.", origin))
	case !errors.Is(err, port.ErrNotSent):
		return transcript.Reply{Outcome: transcript.OutcomeUnknown, Failure: failuref(transcript.FailureUnreachable,
			"The connection to %s broke before it answered: %s. It may have received the request. Retry to send it again.", origin, cause(err))}
	}
	next := "Check the connection's URL and your network"
	switch {
	case connection.Kind == api.KindOllama:
		next = "Start Ollama (open the app, or run \"ollama serve\") and check the connection's URL"
	case IsPrivate(connection.BaseURL):
		next = "Check that the server is running and that the connection's URL is right"
	}
	return failed(failuref(transcript.FailureUnreachable, "Could not reach %s: %s. %s, then try again.", origin, cause(err), next))
}

// AsError is a failure as the error of an API method.
func AsError(failure *transcript.Failure) error {
	kind := api.Invalid
	switch failure.Kind {
	case transcript.FailureKey:
		kind = api.Unauthorized
	case transcript.FailureRefused, transcript.FailureUnreachable:
		kind = api.Unavailable
	case transcript.FailureOverflow, transcript.FailureSpend:
		kind = api.Limit
	case transcript.FailureLocked:
		kind = api.Locked
	case transcript.FailureRejected:
	}
	return api.Errorf(kind, "%s", failure.Message)
}

// refusal explains a response whose status is not a success.
func (a answer) refusal(body []byte) *transcript.Failure {
	title, isPage := webPage(body)
	switch {
	case a.status/100 == 3:
		target, _, _ := strings.Cut(a.header["location"], "?")
		return a.explain(transcript.FailureRejected, "redirects to "+cmp.Or(oneLine(target), "another address")+", and Bobbin follows no redirect", "",
			"Set the connection's URL to the final address; it may need https.")
	case isPage && a.status == 413:
		return a.classify(ServerError{Words: title})
	case isPage && (a.status == 429 || a.status >= 502) && a.mayPass():
		// A gateway speaks HTML even when the API behind it is only busy.
		return a.passing("is unavailable, and answered with a web page", title, "Try again later. If it lasts, check the connection's URL.")
	case isPage:
		return a.unexpected(body, "")
	}
	return a.classify(*ParseError(body))
}

// inStream explains an error that followed a status of 200. After output, it is never waited out.
func (a answer) inStream(said ServerError, afterOutput bool) *transcript.Failure {
	if said.declined {
		return a.explain(transcript.FailureRejected, "declined to answer", said.Words, "None of the reply's tool calls ran. Take the message back and word it differently, or choose another model.")
	}
	if a.status = said.status; a.status == 0 && said.says(saysBusy) && !afterOutput {
		return a.passing("is busy or failing", said.Words, "Try again later.")
	}
	failure := a.classify(said)
	if afterOutput && failure.Kind != transcript.FailureOverflow {
		return a.explain(transcript.FailureRejected, "stopped with an error in the middle of its reply", said.Words, "None of the reply's tool calls ran. Try again, or choose another model.")
	}
	return failure
}

func (a answer) classify(said ServerError) *transcript.Failure {
	// A rate limit is often worded like an overflow, and names the model too.
	limited := a.status == 429 || said.says(saysRateLimit)
	failure := a.accountFault(said)
	switch {
	case failure != nil:
	case a.status == 413:
		failure = a.overflow(said)
	case !limited:
		failure = a.requestFault(said)
	}
	switch {
	case failure != nil:
		return failure
	case a.status == 404 || a.status == 405:
		return a.explain(transcript.FailureRejected, "has no model API at "+a.connection.BaseURL, said.Words, checkURL)
	case limited && (a.status == 0 || a.mayPass()):
		failure = a.passing("is limiting the rate of requests", said.Words, "Wait a little, then try again.")
	case a.status == 529 && a.mayPass():
		failure = a.passing("is overloaded", said.Words, "Try again in a few minutes, or choose another model.")
	case a.mayPass() && !said.says(saysLasting):
		failure = a.passing("is busy or failing", said.Words, "Try again later.")
	default:
		return a.explain(transcript.FailureRejected, "rejected the request", said.Words, "Deal with that and try again, or choose another model.")
	}
	failure.RetryAfter = cmp.Or(failure.RetryAfter, said.wait)
	return failure
}

// requestFault explains a refusal that is about what was asked, and is nil for any other.
func (a answer) requestFault(said ServerError) *transcript.Failure {
	switch {
	case said.says(saysOverflow):
		return a.overflow(said)
	case a.connection.Kind == api.KindChat && said.says(saysUseResponses):
		return a.explain(transcript.FailureRejected, fmt.Sprintf("takes this request to the model %q only in its Responses format", a.model), said.Words, "Change the connection's kind to responses.")
	case said.says(saysBadSignature):
		return a.explain(transcript.FailureRejected, "does not accept the reasoning that is stored in this thread", said.Words,
			"Go back to the key and URL that the thread began with, or save the server as a new connection and switch the thread to that.")
	}
	if failure := a.lack(said); failure != nil || a.model == "" || !said.says(saysNoModel) {
		return failure
	}
	return a.unknownModel(said)
}

// accountFault explains a refusal that is about who asks, and is nil for any other.
func (a answer) accountFault(said ServerError) *transcript.Failure {
	switch {
	case a.status == 402 && a.retryAfter() > 0 && a.header["x-should-retry"] != "false":
		return a.passing("is waiting for earlier requests to be paid for", said.Words, "Try again later, or add credit.")
	case a.status == 402 || said.says(saysQuota):
		return a.explain(transcript.FailureRejected, "says that the account is out of credit or quota", said.Words, "Add credit or raise the limit with the provider, then try again.")
	case a.status == 403 && said.Words == "" && a.connection.Kind == api.KindOllama:
		return a.explain(transcript.FailureRejected, "refuses requests from this origin or host name", "", "Use the address 127.0.0.1, or add Bobbin's origin to OLLAMA_ORIGINS and restart Ollama.")
	case said.says(saysNoBrowsers):
		return a.explain(transcript.FailureRejected, "takes no requests from a browser for this account", said.Words, "Use Bobbin's companion program, or reach the model through OpenRouter.")
	case a.status == 401 || said.says(saysBadKey):
		return a.explain(transcript.FailureKey, "did not accept the API key", said.Words, "Save a valid key for this connection, then try again.")
	case a.status == 403:
		return a.explain(transcript.FailureKey, "does not allow this request with this API key", said.Words, "Check that a key is saved, and that it may use this model from your country, or choose another model.")
	}
	return nil
}

const checkURL = "Check the connection's URL and its kind."

func (a answer) overflow(said ServerError) *transcript.Failure {
	failure := a.explain(transcript.FailureOverflow, "says that the request is too large for the model's context window", said.Words, "Send less, or choose a model with a larger window.")
	failure.Tokens = cmp.Or(said.tokens, said.number(namesTokens))
	failure.Window = cmp.Or(said.window, said.number(namesWindow))
	return failure
}

func (a answer) unknownModel(said ServerError) *transcript.Failure {
	next := "Check its name, or choose one from the server's list."
	if a.connection.Kind == api.KindOllama {
		next = `Download it with "ollama pull", or choose one that is installed.`
	}
	return a.explain(transcript.FailureRejected, fmt.Sprintf("does not have the model %q", a.model), said.Words, next)
}

func (a answer) notReply(body []byte) *transcript.Failure {
	return a.unexpected(body, "a model's reply")
}

// unexpected explains a body that is not the wanted thing, whatever the status claims.
func (a answer) unexpected(body []byte, wanted string) *transcript.Failure {
	if title, isPage := webPage(body); isPage {
		return a.explain(transcript.FailureRejected, "answered with a web page, so "+a.connection.BaseURL+" is not a model API", title, checkURL)
	}
	said := ParseError(body)
	if said.status != 0 {
		return a.inStream(*said, false)
	}
	return a.explain(transcript.FailureRejected, "answered with something that is not "+wanted, said.Words, checkURL)
}

func (a answer) passing(what, words, next string) *transcript.Failure {
	failure := a.explain(transcript.FailureRefused, what, words, next)
	failure.RetryAfter = a.retryAfter()
	return failure
}

// explain words a failure: who did what, in which words, and the next step.
func (a answer) explain(kind transcript.FailureKind, what, words, next string) *transcript.Failure {
	if a.status >= 300 {
		what += fmt.Sprintf(" (HTTP %d)", a.status)
	}
	if words != "" {
		next = "It said: “" + words + "” " + next
	}
	return failuref(kind, "%s %s. %s", a.origin(), what, next)
}

func (a answer) origin() string { return Origin(a.connection.BaseURL) }

func failuref(kind transcript.FailureKind, format string, args ...any) *transcript.Failure {
	return &transcript.Failure{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// cause is an error's text as part of a sentence.
func cause(err error) string {
	text := strings.TrimPrefix(err.Error(), port.ErrNotSent.Error()+": ")
	return strings.TrimRight(oneLine(text), ".")
}
