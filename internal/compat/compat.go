// Package compat tells tests what the oldest supported Chromium lacks, by MDN's compatibility data.
package compat

import (
	"context"
	"encoding/json"
	"os"
	"strconv"
	"strings"

	"bobbin/internal/build"
)

// A Feature is a member of an interface or of a CSS category. With no Name, it is the interface itself.
type Feature struct {
	Owner string `json:"owner"`
	Name  string `json:"name"`
	// Missing is whether build.OldestChromium lacks it.
	Missing bool `json:"-"`
}

// Features are all that some Chromium has.
type Features struct{ Script, CSS []Feature }

type group map[string]map[string]json.RawMessage

// Load reads the installed data.
func Load(ctx context.Context) (Features, error) {
	checkout, err := build.Find(ctx)
	if err == nil {
		err = checkout.InstallPackages(ctx)
	}
	if err != nil {
		return Features{}, err
	}
	content, err := os.ReadFile(checkout.Path("node_modules/@mdn/browser-compat-data/data.json"))
	if err != nil {
		return Features{}, err
	}
	var data struct {
		API, CSS   group
		JavaScript struct{ Builtins group }
	}
	if err := json.Unmarshal(content, &data); err != nil {
		return Features{}, err
	}
	var colours map[string]json.RawMessage
	err = json.Unmarshal(data.CSS["types"]["color"], &colours)
	return Features{
		Script: append(data.API.features(), data.JavaScript.Builtins.features()...),
		CSS:    append(data.CSS.features(), group{"color": colours}.features()...),
	}, err
}

func (g group) features() (all []Feature) {
	oldest, _ := strconv.Atoi(build.OldestChromium)
	for owner, members := range g {
		for name, member := range members {
			if name == "__compat" {
				name, member = "", []byte(`{"__compat":`+string(member)+`}`)
			}
			if version := since(member); version > 0 {
				all = append(all, Feature{Owner: owner, Name: strings.TrimSuffix(name, "_static"), Missing: version > oldest})
			}
		}
	}
	return all
}

type support struct {
	Added   any    `json:"version_added"`
	Renamed string `json:"alternative_name"`
	Prefix  string
	Flags   []any
}

// since is the first version that had a feature, if only in part, under its own name and with no flag. It is 0 for none.
func since(feature json.RawMessage) (first int) {
	var entry struct {
		Compat struct {
			Support struct{ Chrome json.RawMessage }
		} `json:"__compat"`
	}
	var ranges []support
	// The data has one range or a list of them.
	if json.Unmarshal(feature, &entry) != nil || json.Unmarshal([]byte("["+strings.Trim(string(entry.Compat.Support.Chrome), "[]")+"]"), &ranges) != nil {
		return 0
	}
	for _, r := range ranges {
		added, _ := r.Added.(string)
		version, err := strconv.Atoi(strings.TrimPrefix(added, "≤"))
		if err == nil && r.Renamed+r.Prefix == "" && r.Flags == nil && (first == 0 || version < first) {
			first = version
		}
	}
	return first
}
