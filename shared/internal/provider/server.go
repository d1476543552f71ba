package provider

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/transcript"
)

// Server is a connection that can be asked about its models. That costs nothing, so it needs no attempt.
type Server struct {
	Connection api.Connection
	Send       func(port.HTTPRequest) (port.HTTPResponse, error)
}

// Document is what a server answers with. Recognised tells it from any other JSON.
type Document interface{ Recognised() bool }

// Read decodes the answer to a request about a model, or with no model about all of them.
// Its error is of the kind api.Invalid if the server has no such document.
func (s Server) Read(request port.HTTPRequest, model string, document Document) error {
	answer, body, err := s.open(request, model)
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }()
	data, err := wholeBody(bufio.NewReader(body))
	if err != nil {
		return api.Errorf(api.Unavailable, "What %s says of its models could not be read: %s. Try again, or type the model's name.", answer.origin(), cause(err))
	}
	if Unmarshal(data, document) != nil || !document.Recognised() {
		return AsError(answer.unexpected(data, "a description of its models"))
	}
	return nil
}

// ReadIfThere is Read for a document that the servers which only copy an API lack. It reports whether there is one.
func (s Server) ReadIfThere(request port.HTTPRequest, document Document) (bool, error) {
	err := s.Read(request, "", document)
	if api.KindOf(err) == api.Invalid {
		return false, nil
	}
	return err == nil, err
}

// ReadLines passes each line of the answer to take, which reports whether that was the last.
// A stream that ends before that is an error.
func (s Server) ReadLines(request port.HTTPRequest, take func(line []byte) (bool, error)) error {
	answer, body, err := s.open(request, "")
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }()
	for lines := bufio.NewReader(body); ; {
		line, err := nextObject(lines)
		if errors.Is(err, io.EOF) {
			err = errors.New("the stream ended before it was complete")
		}
		if err != nil {
			return api.Errorf(api.Unavailable, "The answer from %s broke off: %s. Try again.", answer.origin(), cause(err))
		}
		done, err := take(line)
		if errors.Is(err, ErrForeign) {
			return AsError(answer.unexpected(line, "a report of progress"))
		}
		if done || err != nil {
			return err
		}
	}
}

func (s Server) open(request port.HTTPRequest, model string) (answer, io.ReadCloser, error) {
	response, err := s.Send(request)
	if err != nil {
		return answer{}, nil, AsError(Unanswered(s.Connection, err).Failure)
	}
	answer := answer{connection: s.Connection, model: model, status: response.Status, header: response.Header}
	if !succeeded(response) {
		defer func() { _ = response.Body.Close() }()
		return answer, nil, AsError(answer.refusal(readError(response.Body)))
	}
	return answer, response.Body, nil
}

const maxPages = 20

// Pages joins a list that comes in pages. Read gets a cursor, at first empty, and returns the next or an empty one.
func (s Server) Pages(read func(cursor string) ([]api.Model, string, error)) ([]api.Model, error) {
	var all []api.Model
	cursor := ""
	for range maxPages {
		models, next, err := read(cursor)
		if err != nil {
			return nil, err
		}
		if all = append(all, models...); next == "" || next == cursor {
			return all, nil
		}
		cursor = next
	}
	return nil, api.Errorf(api.Limit, "The list of models from %s has more than %d pages. Type the model's name.", Origin(s.Connection.BaseURL), maxPages)
}

// TidyModels sorts a server's list, and drops its repeats and what no thread could name.
func TidyModels(listed []api.Model) []api.Model {
	models := []api.Model{}
	for _, model := range listed {
		if model.ID != "" && len(model.ID) <= api.MaxNameBytes {
			model.Name, model.Traits = oneLine(model.Name), TidyTraits(model.Traits)
			models = append(models, model)
		}
	}
	slices.SortStableFunc(models, func(a, b api.Model) int { return strings.Compare(a.ID, b.ID) })
	return slices.CompactFunc(models, func(a, b api.Model) bool { return a.ID == b.ID })
}

// TidyTraits bounds the sizes that a server gave.
func TidyTraits(traits api.Traits) api.Traits {
	traits.ContextTokens, traits.MostTokens, traits.OutputTokens = Tokens(traits.ContextTokens), Tokens(traits.MostTokens), Tokens(traits.OutputTokens)
	return traits
}

// Note records whether a model has a feature.
func Note(traits *api.Traits, feature transcript.Feature, has bool) {
	if has {
		traits.Has = append(traits.Has, feature)
	} else {
		traits.Lacks = append(traits.Lacks, feature)
	}
}

// NoteKnown is Note for what a server may leave unsaid.
func NoteKnown(traits *api.Traits, feature transcript.Feature, has *bool) {
	if has != nil {
		Note(traits, feature, *has)
	}
}
