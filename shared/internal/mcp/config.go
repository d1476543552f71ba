// Package mcp lets threads use the tools of MCP servers: it reads their configuration, keeps their
// tools and the user's choices, and words their results. The wire protocol is the host's, behind port.MCP.
package mcp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"bobbin/shared/api"
	"bobbin/shared/internal/lazy"
	"bobbin/shared/internal/plaintext"
	"bobbin/shared/internal/strictjson"
	"bobbin/shared/transcript"
)

const (
	usualTimeout = 120
	maxNameBytes = 64
	// unfilled is all that shows of a text with a placeholder in it.
	unfilled = "${"
	example  = `{"mcpServers": {"NAME": {"url": "https://…"}}}`
)

// launch is what a host needs to reach a server. Each text in it is concealed.
type launch struct {
	URL          string            `json:"url,omitempty"`
	Headers      map[string]string `json:"headers,omitempty"`
	ClientID     string            `json:"clientId,omitempty"`
	ClientSecret string            `json:"clientSecret,omitempty"`
	Command      string            `json:"command,omitempty"`
	Args         []string          `json:"args,omitempty"`
	Env          map[string]string `json:"env,omitempty"`
	Cwd          string            `json:"cwd,omitempty"`
	// Secrets are those of the above that the host blanks in what the server sends.
	Secrets []string `json:"secrets,omitempty"`
}

// pasted is one server, under the names that the common clients use. What would grant trust, such as autoApprove, is not read.
type pasted struct {
	Type, Transport, URL, ServerURL, HTTPURL, Cwd string

	// Command is a text, or a list that goes on with the arguments.
	Command                   any
	Args                      []any
	Headers, Env, Environment map[string]any
	OAuth                     struct{ ClientID, ClientSecret string }
	Disabled                  bool
	Enabled                   *bool
	Timeout                   float64
}

var (
	trailingComma = lazy.Regexp(`,(\s*[}\]])`)
	// Blanking every value would damage results, which may well repeat a folder or a user's name.
	secretVariable = lazy.Regexp(`(?i)key|token|secret|pass|auth|cred|cookie|session|private|header|connection|(dsn|pat|pwd)$`)
	plainVariable  = lazy.Regexp(`(?i)_(type|mode|method|dir|path|file|name|host|user|username)$`)
	plainHeader    = lazy.Regexp(`(?i)^(accept.*|content-type|user-agent|.*-(version|toolsets|tools))$`)
	plainName      = lazy.Regexp(`^[\w.-]{1,128}$`)
)

// shown is the part of a concealed text that the host has left readable.
func shown(concealed string) string {
	_, part, _ := strings.Cut(concealed, " ")
	return part
}

// Parse reads a configuration in which the host has replaced each text by "#NUMBER SHOWN", so that it holds no token.
// SHOWN is a URL's origin, the first word of a type or a command, or else empty. The entries have no key yet.
// A server that is given no name gets one that none of those present has.
func Parse(concealed string, startsCommands bool, present []api.MCPServer) (parsed api.MCPParsed, _ error) {
	servers, err := findServers(concealed)
	if err != nil {
		return parsed, err
	}
	for _, given := range slices.Sorted(maps.Keys(servers)) {
		name := plaintext.OneLine(given)
		entry, start, err := readServer(servers[given])
		entry.Name = cmp.Or(name, nameAfter(entry.Address, present))
		switch {
		case err != nil:
		case entry.Stdio && !startsCommands:
			err = errors.New("it is a command, which a browser cannot start. Give its url if it has one, or add it to the companion")
		case len(entry.Name) > maxNameBytes || strings.ContainsFunc(entry.Name, func(char rune) bool { return !unicode.IsGraphic(char) }):
			err = fmt.Errorf("its name must have at most %d bytes, all of them visible", maxNameBytes)
		case slices.ContainsFunc(parsed.Entries, func(other api.MCPEntry) bool { return other.Name == entry.Name }):
			err = errors.New("another has the same name")
		}
		if err != nil {
			parsed.Skipped = append(parsed.Skipped, fmt.Sprintf("%.64q was not added: %v.", cmp.Or(entry.Name, "The server"), err))
			continue
		}
		parsed.Entries, parsed.Launches = append(parsed.Entries, entry), append(parsed.Launches, string(encode(start)))
	}
	if len(parsed.Entries) == 0 {
		return parsed, api.Errorf(api.Invalid, "%s", strings.Join(parsed.Skipped, " "))
	}
	return parsed, nil
}

// nameAfter makes a name of a host or a program. Many servers share one, such as npx, and must not replace each other.
func nameAfter(address string, present []api.MCPServer) string {
	base := transcript.Clip(address[strings.LastIndexAny(address, `/\`)+1:], maxNameBytes-len(" 99"))
	name := base
	for number := 2; slices.ContainsFunc(present, func(other api.MCPServer) bool { return other.Name == name }); number++ {
		name = fmt.Sprint(base, " ", number)
	}
	return name
}

// findServers takes a whole file of any common client, or any part of one down to a single server.
func findServers(text string) (map[string]json.RawMessage, error) {
	if len(text) > 8*api.MaxMCPConfigBytes || strictjson.CheckDepth([]byte(text)) != nil {
		return nil, api.Errorf(api.Limit, "The configuration is too long, or nested too deeply. Paste only its mcpServers.")
	}
	switch start := strings.TrimSpace(text); {
	case strings.HasPrefix(start, `"`):
		text = "{" + text + "}"
	case start != "" && start[0] != '{':
		return nil, api.Errorf(api.Invalid, "That is neither JSON nor a whole URL. Paste only a URL that starts with https:// or http://, or JSON such as %s.", example)
	}
	text = trailingComma().ReplaceAllString(text, " $1")
	var found map[string]json.RawMessage
	err := json.Unmarshal([]byte(text), &found)
	if syntax, is := errors.AsType[*json.SyntaxError](err); is && strings.TrimSpace(text) != "" {
		return nil, api.Errorf(api.Invalid, `Line %d is not valid JSON. Check its commas and brackets, that its quotes are straight, and that each \ is doubled.`,
			1+strings.Count(text[:max(syntax.Offset-1, 0)], "\n"))
	}
	for _, wrapper := range []string{"mcp", "mcpServers", "servers", "context_servers"} {
		var inner map[string]json.RawMessage
		if json.Unmarshal(found[wrapper], &inner) == nil && !isServer(inner) {
			found = inner
		}
	}
	switch {
	case isServer(found):
		return map[string]json.RawMessage{"": encode(found)}, nil
	case len(found) == 0:
		return nil, api.Errorf(api.Invalid, "That names no server. Paste JSON such as %s.", example)
	case len(found) > api.MaxMCPServers:
		return nil, errTooMany
	}
	return found, nil
}

func isServer(fields map[string]json.RawMessage) bool {
	return slices.ContainsFunc([]string{"url", "serverUrl", "httpUrl", "command"}, func(name string) bool { return strings.HasPrefix(string(fields[name]), `"`) })
}

func readServer(encoded json.RawMessage) (entry api.MCPEntry, start launch, err error) {
	var given pasted
	if wrong, is := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(encoded, &given)); is && wrong.Field != "" {
		return entry, start, fmt.Errorf("its %.40s cannot be a JSON %s", strings.ToLower(wrong.Field), wrong.Value)
	}
	entry = api.MCPEntry{Off: given.Disabled || (given.Enabled != nil && !*given.Enabled), Timeout: usualTimeout}
	// Some clients count seconds, and some milliseconds.
	if given.Timeout >= 1000 {
		given.Timeout /= 1000
	}
	if given.Timeout >= 1 {
		entry.Timeout = int64(min(given.Timeout, api.MaxMCPSeconds))
	}
	if words, _ := given.Command.([]any); len(words) > 0 {
		given.Command, given.Args = words[0], slices.Concat(words[1:], given.Args)
	}
	if given.Env == nil {
		given.Env = given.Environment
	}
	command := textOf(given.Command)
	switch address := cmp.Or(given.HTTPURL, given.URL, given.ServerURL); {
	case strings.EqualFold(shown(cmp.Or(given.Type, given.Transport)), "sse"):
		err = errors.New("it uses the old SSE transport. Give its URL for Streamable HTTP, which usually ends in /mcp, with the type http")
	case address != "":
		start = launch{URL: address, ClientID: given.OAuth.ClientID, ClientSecret: given.OAuth.ClientSecret}
		if entry.Address, err = originOf(shown(address)); err == nil {
			start.Headers, err = textsByName(given.Headers, "headers")
		}
	case shown(command) != "":
		entry.Stdio, entry.Address, start = true, shown(command), launch{Command: command, Cwd: given.Cwd}
		for _, arg := range given.Args {
			start.Args = append(start.Args, textOf(arg))
		}
		if start.Env, err = textsByName(given.Env, "env"); slices.Contains(start.Args, "") {
			err = errors.New("each of its args must be a text")
		}
	case given.Command != nil:
		err = errors.New("its command must start with a program. Give variables in env, and arguments in args")
	default:
		err = errors.New("it has neither a url nor a command")
	}
	if start.Secrets = start.secrets(); strings.Contains(string(encode(start)), unfilled) {
		err = errors.New("it has a placeholder of the form ${…}. Put the value itself there: it goes into the vault")
	}
	return entry, start, err
}

func (l launch) secrets() (secrets []string) {
	for name, value := range l.Headers {
		if !plainHeader().MatchString(name) {
			secrets = append(secrets, value)
		}
	}
	for name, value := range l.Env {
		if secretVariable().MatchString(name) && !plainVariable().MatchString(name) {
			secrets = append(secrets, value)
		}
	}
	if l.ClientSecret != "" {
		secrets = append(secrets, l.ClientSecret)
	}
	slices.Sort(secrets)
	return secrets
}

func originOf(address string) (string, error) {
	switch parsed, err := url.Parse(strings.ToLower(address)); {
	case err != nil || parsed.Hostname() == "":
		return "", errors.New("its url must be whole, and start with https:// or http://")
	case parsed.User != nil:
		return "", errors.New("its url has a user name or a password. Give those as an Authorization header")
	default:
		return parsed.Scheme + "://" + parsed.Host, nil
	}
}

// textOf takes a boolean for its text, as the host has a number. It is empty for any other value.
func textOf(value any) string {
	if flag, is := value.(bool); is {
		return strconv.FormatBool(flag)
	}
	text, _ := value.(string)
	return text
}

func textsByName(given map[string]any, field string) (map[string]string, error) {
	texts := map[string]string{}
	for name, value := range given {
		name = strings.TrimSpace(name)
		if texts[name] = textOf(value); texts[name] == "" || !plainName().MatchString(name) {
			return nil, fmt.Errorf("each of its %s must have a plain name, and a text as its value", field)
		}
	}
	return texts, nil
}

// encode is for values that came from JSON, which cannot fail.
func encode(value any) []byte {
	encoded, _ := strictjson.Marshal(value)
	return encoded
}
