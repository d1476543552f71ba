package transcript

// Reply is what came of one model request.
type Reply struct {
	// Outcome is ok for a complete reply, and error for a request that is known to
	// have failed. It is unknown when a stream broke or lacked its completion marker.
	Outcome Outcome `json:"outcome"`
	// Blocks is the reply. Unless that is complete, it is the text and reasoning so far.
	Blocks []Block `json:"blocks,omitempty"`
	Usage  *Usage  `json:"usage,omitempty"`
	// Clipped means that the output limit ended the reply.
	Clipped bool `json:"clipped,omitempty"`
	// Failure is set when the outcome is not ok.
	Failure *Failure `json:"failure,omitempty"`
}

// Failure says why a model request gave no complete reply.
type Failure struct {
	Kind FailureKind `json:"kind"`
	// Message names the cause and the next step, for the user.
	Message string `json:"message"`
	// RetryAfter is the wait that the provider asked for, in milliseconds.
	RetryAfter int64 `json:"retryAfter,omitempty"`
	// Tokens and Window are the request's size and the model's, where an overflow names them.
	Tokens int64 `json:"tokens,omitempty"`
	Window int64 `json:"window,omitempty"`
	// Lacks is set with FailureRejected when the same request could succeed without one feature.
	Lacks Feature `json:"lacks,omitempty"`
}

// FailureKind decides what a turn does about a failure.
type FailureKind string

// The kinds of failure.
const (
	// FailureRefused is a refusal before any output that may pass, such as a 429.
	FailureRefused FailureKind = "refused"
	// FailureOverflow means that the request was too large for the model or server.
	FailureOverflow FailureKind = "overflow"
	// FailureKey means that the server did not accept the key.
	FailureKey FailureKind = "key"
	// FailureLocked means that the key is in a vault that is locked, so nothing was sent.
	FailureLocked FailureKind = "locked"
	// FailureSpend means that a limit on spend kept the request from being made.
	FailureSpend FailureKind = "spend"
	// FailureFolder means that the linked folder could not be reached, so the next step was not taken.
	FailureFolder FailureKind = "folder"
	// FailureApplied means that an edit rewound past changes that are on disk, and that the user may want to undo them first.
	FailureApplied FailureKind = "applied"
	// FailureUnreachable means that no server got the request, or that its stream broke.
	FailureUnreachable FailureKind = "unreachable"
	// FailureRejected is any other failure that waiting will not mend.
	FailureRejected FailureKind = "rejected"
)

// Feature is something that a model or its server may lack.
type Feature string

// The features. A model that lacks one is asked without it.
const (
	FeatureTools  Feature = "tools"
	FeatureVision Feature = "vision"
	// FeatureReasoning is the setting of an effort.
	FeatureReasoning Feature = "reasoning"
	// FeatureStreaming is streaming in a request that offers tools.
	FeatureStreaming Feature = "streaming"
)
