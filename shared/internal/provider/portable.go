package provider

import (
	"bytes"
	"crypto/sha256"
	"encoding/base32"
	"encoding/base64"
	"encoding/json"
	"fmt"

	"bobbin/shared/internal/lazy"
	"bobbin/shared/internal/plaintext"
	"bobbin/shared/internal/strictjson"
	"bobbin/shared/transcript"
)

// portableID is nine letters and digits, the one form that every provider takes.
func portableID(message int64, call any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d/%v", message, call))
	return base32.StdEncoding.EncodeToString(sum[:])[:9]
}

var notInName = lazy.Regexp(`[^A-Za-z0-9_-]`)

func portableName(name string) string {
	if name == "" {
		return "unnamed"
	}
	return notInName().ReplaceAllString(name[:min(len(name), 64)], "_")
}

// portableArguments wraps what is not a JSON object: servers parse old calls, and
// one that they cannot parse would fail every later request.
func portableArguments(arguments string) string {
	data := bytes.Trim([]byte(arguments), " \t\r\n")
	switch {
	case len(data) == 0:
		return "{}"
	case data[0] == '{' && strictjson.CheckDepth(data) == nil && json.Valid(data):
		return arguments
	}
	quoted, _ := json.Marshal(plaintext.Shorten(arguments, 200))
	return `{"malformed_arguments":` + string(quoted) + "}"
}

// DataURL is an image as OpenAI's formats take it.
func DataURL(image transcript.Image) string {
	return "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
}

// GeminiPlaceholder is the signature that Google documents for a call that Gemini did not sign.
const GeminiPlaceholder = "skip_thought_signature_validator"
