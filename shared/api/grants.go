package api

// HTTPGrant lets scripts send requests to a URL and all below it.
type HTTPGrant struct {
	Prefix  string   `json:"prefix" jsonschema:"A URL with no query. It covers whole path segments, and names the grant."`
	Methods []string `json:"methods" jsonschema:"Of GET, HEAD, POST, PUT, PATCH, DELETE and OPTIONS."`
	Header  string   `json:"header,omitempty" jsonschema:"The header in which the host sends the grant's secret. Until one is saved, no request is sent."`
}

// GrantRef names a grant.
type GrantRef struct {
	Prefix string `json:"prefix"`
}

// GrantList is the result of grants.list.
type GrantList struct {
	Grants []HTTPGrant `json:"grants"`
}

// GrantSecretParams are the params of grants.putSecret.
type GrantSecretParams struct {
	Prefix string `json:"prefix"`
	Secret string `json:"secret" jsonschema:"The header's whole value, with any scheme such as Bearer. At least one word of it must have 8 characters."`
}

// GrantSecretList is the result of grants.listSecrets.
type GrantSecretList struct {
	Prefixes []string `json:"prefixes"`
}
