package api

import "bobbin/shared/transcript"

// RuntimeKind is what a pack's runtime is written as.
type RuntimeKind string

// The kinds of runtime.
const (
	RuntimeJavaScript RuntimeKind = "javascript"
	RuntimeWASI       RuntimeKind = "wasi"
)

// PackRuntime is the code of a pack.
type PackRuntime struct {
	Kind   RuntimeKind `json:"kind"`
	Path   string      `json:"path"`
	SHA256 string      `json:"sha256"`
}

// Pack is a skill in the Agent Skills format, with what its bobbin.json adds.
type Pack struct {
	Name          string `json:"name"`
	Description   string `json:"description"`
	License       string `json:"license,omitempty"`
	Compatibility string `json:"compatibility,omitempty" jsonschema:"What its author says that it needs."`
	Digest        string `json:"digest" jsonschema:"Covers the paths and content of its files."`
	Bytes         int64  `json:"bytes"`
	Enabled       bool   `json:"enabled,omitempty"`

	Unlisted bool                  `json:"unlisted,omitempty" jsonschema:"The model is not offered it."`
	Sites    []string              `json:"sites,omitempty" jsonschema:"It loads by itself on these."`
	Bundled  int                   `json:"bundled,omitempty" jsonschema:"How many files it puts into a workspace."`
	Runtime  *PackRuntime          `json:"runtime,omitempty"`
	Tools    []transcript.ToolSpec `json:"tools,omitempty"`
	Turns    int                   `json:"turns,omitempty" jsonschema:"How many more turns it may ask for after a message."`
	Asks     []string              `json:"asks,omitempty" jsonschema:"All that it can do, in sentences for the user."`
}

// PackList is the result of packs.list.
type PackList struct {
	Packs    []Pack `json:"packs"`
	Examples []Pack `json:"examples" jsonschema:"The packs that come with Bobbin, installed or not."`
}

// PackRef names an installed pack.
type PackRef struct {
	Pack string `json:"pack"`
}

// PackSource is where a pack is read from. Give one of transfer, example and installed.
type PackSource struct {
	Transfer  string      `json:"transfer,omitempty" jsonschema:"An upload: a zip, or with files their content, one after another."`
	Files     []AddedFile `json:"files,omitempty"`
	Name      string      `json:"name,omitempty" jsonschema:"The name of the upload's folder or zip, for a SKILL.md that has none."`
	Folder    string      `json:"folder,omitempty" jsonschema:"Where the upload holds several packs, the folder of one, or the end of that."`
	Example   string      `json:"example,omitempty"`
	Installed string      `json:"installed,omitempty"`
}

// PackFolders is the result of packs.browse.
type PackFolders struct {
	Folders []string `json:"folders"`
}

// PackOffer is what a user is shown before installing.
type PackOffer struct {
	Pack         Pack     `json:"pack"`
	Instructions string   `json:"instructions"`
	Replaces     string   `json:"replaces,omitempty" jsonschema:"The digest of the installed pack of this name."`
	Notes        []string `json:"notes,omitempty" jsonschema:"What in it Bobbin leaves out or does not follow."`
}

// InstallParams are the params of packs.install.
type InstallParams struct {
	PackSource
	Digest string `json:"digest,omitempty" jsonschema:"The digest that the user was shown. Any other is a conflict."`
}

// PackChange are the params of packs.update.
type PackChange struct {
	Pack    string `json:"pack"`
	Enabled bool   `json:"enabled"`
}

// ThreadPackRef names a pack in a thread.
type ThreadPackRef struct {
	Thread string `json:"thread"`
	Pack   string `json:"pack"`
}

// LoadedPack is a pack as a thread has it.
type LoadedPack struct {
	Name    string `json:"name"`
	Missing bool   `json:"missing,omitempty" jsonschema:"No pack of this name is enabled where the thread lives, so it has no effect."`
	State   string `json:"state" jsonschema:"JSON text, which is null if the pack has kept nothing."`
}

// LoadedPacks is the result of packs.loaded.
type LoadedPacks struct {
	Packs []LoadedPack `json:"packs"`
}

// PackVersion names a pack, and its content.
type PackVersion struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
}
