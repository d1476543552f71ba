package provider

import (
	"fmt"
	"slices"

	"bobbin/shared/internal/lazy"
	"bobbin/shared/transcript"
)

// How servers word each cause. Statuses alone do not tell them apart.
var (
	saysQuota     = lazy.Regexp(`(?i)insufficient[_ ](quota|credits|balance|funds)|credit balance is too low|billing_hard_limit|quota:\w*PerDay`)
	saysRateLimit = lazy.Regexp(`(?i)rate[_ -]?limit|too many requests|throttl`)
	saysOverflow  = lazy.Regexp(`(?i)context_length_exceeded|exceed_context_size|exceed(s|ed)?\b.{0,40}\bcontext (window|length|size|limit)|context (window|length|size).{0,20}exceed|` +
		`maximum (context|prompt) length|(prompt|input) is too long|input token count|reduce the length of the messages|greater than the context length`)
	saysBadKey       = lazy.Regexp(`(?i)(invalid|incorrect)[_ ]api[_ ]key|api key (not valid|expired)|valid api key`)
	saysNoBrowsers   = lazy.Regexp(`(?i)CORS requests are not allowed`)
	saysNoModel      = lazy.Regexp(`(?i)model_not_found|^model: |\bmodels?\b.{0,200}(not found|not exist)|(unknown|invalid|no such|not a valid) model`)
	saysUseResponses = lazy.Regexp(`(?i)(use|only supported in)( the)? /?v1/responses`)
	saysBadSignature = lazy.Regexp(`(?i)invalid .?signature.? in .?thinking|bound to a different conversation|invalid_encrypted_content|` +
		`encrypted content.{0,120}could not be (verified|decrypted)|corrupted thought signature|thought signature is not valid`)
	saysLasting = lazy.Regexp(`(?i)failed to parse|input is not supported|jinja|requires more system memory|unable to load model`)
	saysBusy    = lazy.Regexp(`(?i)overloaded|server_error|\bapi_error|server busy|unavailable`)

	namesTokens = lazy.Regexp(`(?i)(?:resulted in|requested(?: about)?|request (?:has|contains)|too long:|token count \(|request \() ?(\d[\d,]*)`)
	namesWindow = lazy.Regexp(`(?i)(?:length is|length of|limit of|allowed \(|context size \() ?(\d[\d,]*)|> (\d+) maximum`)
)

// lack is a feature, how servers say that they do not have it, and what the user is told.
type lack struct {
	feature    transcript.Feature
	says       lazy.Pattern
	what, next string
}

// A lack is remembered, so these match only plain words. The first is worded with the second's.
var lacks = []lack{{
	transcript.FeatureStreaming,
	lazy.Regexp(`(?i)(not|cannot|n't) (be )?(use|support)\w*\b.{0,40}\b(with|in|when|while) .?stream|not support stream|` +
		`\bstream(ing)?\b.{0,40}\b(is not (currently |yet )?supported|does not support)|verified to stream`),
	"cannot stream this request to", "Ask without streaming, or choose another model.",
}, {
	transcript.FeatureVision,
	lazy.Regexp(`(?i)(not|that) supports? (image inputs?|images|vision|multimodal)|(image inputs?|vision)( modality)? (is|are) not (supported|enabled)|image_url is only supported|` +
		`unknown variant .image_url|required for image input|not a multimodal model|content.? must be a string`),
	"cannot show images to", "Send no images, or choose a model that can see them.",
}, {
	transcript.FeatureReasoning,
	lazy.Regexp(`(?i)not support\W+(parameter\W+)?(thinking|reasoning|the effort)|(thinking|reasoning|effort|encrypted content)( level| budget| config)?\W* (is|are) not (supported|enabled)|` +
		`(unrecognized|unsupported|unknown) (request )?(argument|parameter|field)( supplied)?\W+(reasoning|thinking)|verified to generate reasoning`),
	"cannot set the effort of", "Set no effort, or choose a model that reasons.",
}, {
	transcript.FeatureTools,
	lazy.Regexp(`(?i)(not support|that supports?) (tool|function)|(tools?|function)( use| calling)?\W* (is|are) not (supported|enabled)|tools param requires|tool choice requires`),
	"cannot use tools with", "Choose a model that supports tool calling.",
}}

// lack explains the refusal of a feature, and is nil for any other.
func (a answer) lack(said ServerError) *transcript.Failure {
	for _, lack := range lacks {
		if a.request != nil && said.says(lack.says) && a.request.uses(lack.feature) {
			failure := a.explain(transcript.FailureRejected, fmt.Sprintf("%s the model %q", lack.what, a.model), said.Words, lack.next)
			failure.Lacks = lack.feature
			return failure
		}
	}
	return nil
}

// uses reports whether the request would be another one if the model lacked the feature.
func (r Request) uses(feature transcript.Feature) bool {
	switch feature {
	case transcript.FeatureTools:
		return r.offersTools()
	case transcript.FeatureVision:
		return !r.Traits.Cannot(feature) && slices.ContainsFunc(r.Messages, func(message transcript.Message) bool { return len(message.Images()) > 0 })
	case transcript.FeatureReasoning:
		return r.Reasons()
	default:
		return r.Streams()
	}
}
