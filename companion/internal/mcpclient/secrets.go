package mcpclient

import (
	"bytes"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// The core picks the secrets among headers and variables, by their names. It cannot see into a URL or an argument.
// extension/mcp/secrets.ts has the same rules for a URL, and the contract suite holds both to them.
var (
	secretName = regexp.MustCompile(`(?i)^[\w.-]*(key|token|secret|pass|password|auth|authorization|bearer|header|sig|signature)$`)
	longPart   = regexp.MustCompile(`[^/?&=,]{16,}`)
	unlikeWord = regexp.MustCompile(`\d|[a-z][A-Z]`)
)

func (r record) secrets() []string {
	secrets := slices.Concat(r.Secrets, secretsInURL(r.URL))
	words := slices.Concat(strings.Fields(r.Command), r.Args)
	for at, word := range words {
		name, value, joined := strings.Cut(word, "=")
		switch {
		case !secretName.MatchString(name):
			secrets = slices.Concat(secrets, secretsInURL(word), secretsInURL(value))
		case joined:
			secrets = append(secrets, value)
		case name[0] == '-' && at+1 < len(words):
			secrets = append(secrets, words[at+1])
		}
	}
	for _, value := range r.Env {
		secrets = append(secrets, secretsInURL(value)...)
	}
	if r.Grant != nil {
		secrets = append(secrets, r.Grant.Token.AccessToken, r.Grant.Token.RefreshToken, r.Grant.Config.ClientSecret)
	}
	return secrets
}

// secretsInURL leaves out plain words, as in ?features=database, which results may well repeat.
func secretsInURL(text string) (secrets []string) {
	address, err := url.Parse(text)
	if err != nil || address.Host == "" {
		return nil
	}
	if password, set := address.User.Password(); set {
		secrets = append(secrets, password)
	}
	for _, part := range longPart.FindAllString(address.RequestURI(), -1) {
		if unlikeWord.MatchString(part) {
			secrets = append(secrets, part)
		}
	}
	for name, values := range address.Query() {
		if secretName.MatchString(name) {
			secrets = append(secrets, values...)
		}
	}
	return secrets
}

// blankJSON works on the decoded texts, since JSON can spell one in many ways and a number must stay a number.
func blankJSON(encoded json.RawMessage, blank func(string) string) (json.RawMessage, error) {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return nil, errNotMCP
	}
	var blanked bytes.Buffer
	encoder := json.NewEncoder(&blanked)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(blankValue(value, blank))
	return blanked.Bytes(), err
}

func blankValue(value any, blank func(string) string) any {
	switch value := value.(type) {
	case string:
		return blank(value)
	case []any:
		for at, item := range value {
			value[at] = blankValue(item, blank)
		}
	case map[string]any:
		fields := make(map[string]any, len(value))
		for name, field := range value {
			fields[blank(name)] = blankValue(field, blank)
		}
		return fields
	}
	return value
}
