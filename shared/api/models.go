package api

import (
	"slices"

	"bobbin/shared/transcript"
)

// ModelRef names a model of a connection.
type ModelRef struct {
	Connection string `json:"connection"`
	Model      string `json:"model"`
}

// Effort is how much a model reasons before it answers.
type Effort string

// The efforts. Each is sent as the nearest that the model takes.
const (
	EffortLow    Effort = "low"
	EffortMedium Effort = "medium"
	EffortHigh   Effort = "high"
)

// Traits is what is known of a model. A feature in neither list is tried, and remembered if it fails.
type Traits struct {
	ContextTokens int64                `json:"contextTokens,omitempty" jsonschema:"The window that a thread gets by default."`
	MostTokens    int64                `json:"mostTokens,omitempty" jsonschema:"The largest window that the model can be given, where a request chooses it."`
	OutputTokens  int64                `json:"outputTokens,omitempty" jsonschema:"The longest reply."`
	Has           []transcript.Feature `json:"has,omitempty"`
	Lacks         []transcript.Feature `json:"lacks,omitempty"`
	Efforts       []string             `json:"efforts,omitempty" jsonschema:"The provider's names for the efforts that the model takes. One that reasons and has none takes a budget of tokens."`
	Price         *Price               `json:"price,omitempty" jsonschema:"Absent when unknown."`
}

// Can reports whether the model is known to have a feature.
func (t Traits) Can(feature transcript.Feature) bool { return slices.Contains(t.Has, feature) }

// Cannot reports whether the model is known to lack a feature.
func (t Traits) Cannot(feature transcript.Feature) bool { return slices.Contains(t.Lacks, feature) }

// Rates are US dollars for a million tokens.
type Rates struct {
	Input      float64  `json:"input"`
	Output     float64  `json:"output"`
	CacheRead  *float64 `json:"cacheRead,omitempty" jsonschema:"As input by default."`
	CacheWrite *float64 `json:"cacheWrite,omitempty" jsonschema:"As input by default."`
}

// Price is what a model costs.
type Price struct {
	Rates
	Tiers []PriceTier `json:"tiers,omitempty" jsonschema:"By rising size."`
}

// PriceTier has the rates for all the tokens of a long request.
type PriceTier struct {
	Rates
	Above int64 `json:"above" jsonschema:"It applies to more input tokens than this."`
}

// Model is a model that a server offers.
type Model struct {
	Traits
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
}

// ModelsParams are the params of models.list.
type ModelsParams struct {
	Connection string `json:"connection"`
	Query      string `json:"query,omitempty" jsonschema:"Words that must all occur in the id or the name."`
	Offset     int    `json:"offset,omitempty"`
	Limit      int    `json:"limit,omitempty" jsonschema:"100 by default, 1,000 at most."`
	Cached     bool   `json:"cached,omitempty" jsonschema:"Use the list that the server last gave, if there is one."`
	FreeFirst  bool   `json:"freeFirst,omitempty" jsonschema:"Put the free models that can call tools first."`
}

// ModelParams are the params of models.get.
type ModelParams struct {
	ModelRef
	Cached bool `json:"cached,omitempty" jsonschema:"Ask the server nothing."`
}

// ModelOverride is what the user says of a model, whatever the server or the catalog says.
type ModelOverride struct {
	ContextTokens int64  `json:"contextTokens,omitempty"`
	Price         *Price `json:"price,omitempty"`
}

// OverrideParams are the params of models.set.
type OverrideParams struct {
	ModelRef
	ModelOverride
}

// ModelDetail is a model with all that is known of it, its override included.
type ModelDetail struct {
	Model
	Override ModelOverride `json:"override"`
	Assumed  bool          `json:"assumed,omitempty" jsonschema:"Nothing gives its context size, so contextTokens is the default of the connection's kind."`
}

// ModelList is the result of models.list.
type ModelList struct {
	Models []Model `json:"models"`
	Total  int     `json:"total" jsonschema:"How many match, on all pages."`
}

// LocalServer is a model server that answered.
type LocalServer struct {
	Name    string         `json:"name" jsonschema:"Such as Ollama or llama.cpp."`
	Kind    ConnectionKind `json:"kind"`
	BaseURL string         `json:"baseUrl"`
	Models  int            `json:"models" jsonschema:"How many it has."`
}

// FindParams are the params of servers.find.
type FindParams struct {
	Addresses []string `json:"addresses,omitempty" jsonschema:"Up to 16, on this machine or its own network. Those of the local presets by default."`
}

// ServerList is the result of servers.find.
type ServerList struct {
	Servers []LocalServer `json:"servers"`
}

// PullList is the result of pulls.list.
type PullList struct {
	Pulls []Pull `json:"pulls"`
}

// Pull is a model's download by Ollama.
type Pull struct {
	ModelRef
	Status    string `json:"status" jsonschema:"What the server says that it is doing."`
	Completed int64  `json:"completed" jsonschema:"Bytes, over all the parts seen so far."`
	Total     int64  `json:"total"`
	Done      bool   `json:"done" jsonschema:"It has ended, with error unless the model is there."`
	Error     *Error `json:"error,omitempty"`
}
