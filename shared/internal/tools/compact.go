package tools

import "bobbin/shared/transcript"

// compactSchemas has the tools that a small model is offered, with only the arguments that it
// needs. Such a model rarely repeats text exactly, so it writes a file again instead of editing it.
var compactSchemas = map[string]string{
	"read":      `{"type":"object","properties":{"path":{"type":"string"},"from":{"type":"integer"},"column":{"type":"integer"}},"required":["path"]}`,
	"write":     write.Spec.Schema,
	"search":    `{"type":"object","properties":{"glob":{"type":"string"},"pattern":{"type":"string","description":"Regular expression"}}}`,
	"preview":   preview.Spec.Schema,
	"bash":      `{"type":"object","properties":{"command":{"type":"string"},"timeout":{"type":"integer"}},"required":["command"]}`,
	"page_open": `{"type":"object","properties":{"url":{"type":"string"},"view":{"type":"string","enum":["outline","text"]}},"required":["url"]}`,
	"page_read": `{"type":"object","properties":{` + tabSchema + `,"view":{"type":"string","enum":["outline","text"]},` +
		`"find":{"type":"string"},"from":{"type":"integer"}}}`,
	"page_act": `{"type":"object","properties":{"steps":{"type":"array","items":{"type":"object","properties":{` +
		`"do":{"type":"string","enum":["click","type","select","check","press","scroll","upload","download","dialog","wait"]},` +
		stepFieldsSchema + `},"required":["do"]}}},"required":["steps"]}`,
	"page_handover": `{"type":"object","properties":{"reason":{"type":"string"}},"required":["reason"]}`,
	"web_search":    webSearch.Spec.Schema,
}

const compactActDescription = "Act in a page, by refs from its outline. Returns what changed. Steps: click ref; type ref text|secret submit?; " +
	"select ref option; check ref checked; press key; scroll to; upload ref paths; download ref|url; dialog accept; wait text|gone."

// Compact cuts a set of tools down for a small context.
func Compact(offered []transcript.ToolSpec) []transcript.ToolSpec {
	var specs []transcript.ToolSpec
	for _, spec := range offered {
		if spec.Name == pageAct.Spec.Name {
			spec.Description = compactActDescription
		}
		if spec.Schema = compactSchemas[spec.Name]; spec.Schema != "" {
			specs = append(specs, spec)
		}
	}
	return specs
}
