package serve

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"bobbin/companion/internal/auth"
	"bobbin/shared/api"
)

// callOwned holds a browser to its own threads, transfers and connections, and keeps the record of those.
func (c caller) callOwned(ctx context.Context, spec api.Spec, params json.RawMessage) (json.RawMessage, error) {
	given, err := stringsOf(params)
	if c.token.Scope == api.ScopeFull && err != nil {
		return c.engine.Call(ctx, spec.Name, params)
	} else if err != nil {
		return nil, err
	}
	if field, changes := connectionFields[spec.Name]; changes {
		c.connectionChanges.Lock()
		defer c.connectionChanges.Unlock()
		if err := c.claimConnection(ctx, spec, given[field], given); err != nil {
			return nil, err
		}
	}
	if c.token.Scope != api.ScopeFull {
		if err := c.claimArrival(ctx, spec.Name, given["thread"]); err != nil {
			return nil, err
		}
		if err := cmp.Or(c.checkOwner(spec, given), c.checkSpendLimit(ctx, spec, params)); err != nil {
			return nil, err
		}
	}
	result, err := c.engine.Call(api.WithStamp(ctx, c.stamp), spec.Name, params)
	if err != nil {
		return nil, err
	}
	switch spec.Name {
	case api.MetaGet.Name:
		return rewrite(result, func(meta *api.Meta) error {
			meta.Scope, meta.Origins = c.token.Scope, c.ownOrigins()
			return nil
		})
	case api.ThreadsDelete.Name:
		if id := given["thread"]; api.RootOf(id) == id {
			_ = c.owners.Set(auth.Thread(id), "") // No later thread has its id.
		}
	case api.ConnectionsDelete.Name:
		err = c.owners.Set(auth.Connection(given["connection"]), "")
	case api.TransfersWrite.Name, api.TransfersRead.Name:
	default:
		// Any other use of a transfer ends it.
		c.transfers.end(given["transfer"])
	}
	if err != nil || c.token.Scope == api.ScopeFull {
		return result, err
	}
	return c.ownResult(spec, result)
}

// stringsOf reads the text fields of params by their lower-case names. It refuses two fields
// that a decoder could take for one, since the engine might then use the one that was not checked.
func stringsOf(params json.RawMessage) (map[string]string, error) {
	given := map[string]string{}
	if len(params) == 0 || string(params) == "null" {
		return given, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(params))
	if first, _ := decoder.Token(); first != json.Delim('{') || !json.Valid(params) {
		return nil, api.Errorf(api.Invalid, "The params must be one JSON object.")
	}
	for decoder.More() {
		var raw json.RawMessage
		var text string
		key, _ := decoder.Token()
		if decoder.Decode(&raw) == nil && len(raw) <= 8*api.MaxNameBytes {
			_ = json.Unmarshal(raw, &text) // Any other type is no id.
		} else {
			text = "too long to be an id"
		}
		name, _ := key.(string)
		name = strings.ToLower(strings.ToUpper(name))
		if _, twice := given[name]; twice {
			return nil, api.Errorf(api.Invalid, "The params have one field twice.")
		}
		given[name] = text
	}
	return given, nil
}

func (c caller) checkOwner(spec api.Spec, given map[string]string) error {
	if _, named := spec.Params.FieldByName("Thread"); named && !c.ownsThread(given["thread"]) {
		return api.Errorf(api.NotFound, "There is no thread %.80q. Use an id from threads.list.", given["thread"])
	}
	if transfer := given["transfer"]; transfer != "" && !c.transfers.use(transfer, c.token.Device) {
		return api.Errorf(api.NotFound, "There is no transfer %.80q. Start it again.", transfer)
	}
	return nil
}

func (c caller) ownsThread(id string) bool { return c.owners.Of(auth.Thread(id)) == c.token.Device }

// ownResult records what a browser has made, and hides what others have.
func (c caller) ownResult(spec api.Spec, result json.RawMessage) (json.RawMessage, error) {
	switch spec.Name {
	case api.ThreadsList.Name:
		return rewrite(result, func(list *api.ThreadList) error {
			list.Threads = slices.DeleteFunc(list.Threads, func(thread api.ThreadSummary) bool { return !c.ownsThread(thread.ID) })
			return nil
		})
	case api.ThreadsSearch.Name:
		return rewrite(result, func(found *api.SearchHits) error {
			found.Hits = slices.DeleteFunc(found.Hits, func(hit api.SearchHit) bool { return !c.ownsThread(hit.Thread) })
			return nil
		})
	case api.ThreadsCreate.Name, api.ThreadsFork.Name, api.ThreadsImport.Name:
		return rewrite(result, func(thread *api.Thread) error {
			err := c.owners.Set(auth.Thread(thread.ID), c.token.Device)
			if err == nil {
				c.hub.tell(c.token.Device, api.Event{Thread: thread.ID, Type: api.EventThread, State: thread})
			}
			return err
		})
	}
	if _, opens := spec.Result.FieldByName("Transfer"); opens {
		var opened api.TransferRef
		if err := json.Unmarshal(result, &opened); err != nil {
			return nil, err
		}
		c.transfers.add(opened.Transfer, c.token.Device)
	}
	return result, nil
}

func rewrite[T any](encoded json.RawMessage, change func(*T) error) (json.RawMessage, error) {
	var value T
	err := json.Unmarshal(encoded, &value)
	if err == nil {
		err = change(&value)
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(value)
}
