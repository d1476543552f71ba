package tools

import (
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/lazy"
)

const (
	tabSchema  = `"tab":{"type":"integer"}`
	viewSchema = `"view":{"type":"string","enum":["outline","text","html"]}`
)

var refPattern = lazy.Regexp(`^e[1-9]\d{0,14}$`)

// cleanRef also takes a ref as the outline prints it, in brackets.
func cleanRef(ref *string) error {
	clean := strings.Trim(*ref, " []")
	if !refPattern().MatchString(clean) {
		return api.Errorf(api.Invalid, "%.40q is not a ref; take one such as e7 from page_read's outline", *ref)
	}
	*ref = clean
	return nil
}

func cleanOptionalRef(ref *string) error {
	if *ref == "" {
		return nil
	}
	return cleanRef(ref)
}

const maxWordsBytes = 1024

func cleanWords(field string, words *string, needed bool) error {
	switch *words = strings.TrimSpace(*words); {
	case needed && *words == "":
		return api.Errorf(api.Invalid, "the field %q is empty", field)
	case len(*words) > maxWordsBytes:
		return api.Errorf(api.Invalid, "the field %q is longer than %d bytes; give a few words of it", field, maxWordsBytes)
	}
	return nil
}

// checkTab lets 0 pass, which stands for no tab.
func checkTab(tab int64) error {
	if tab < 0 {
		return api.Errorf(api.Invalid, "there is no tab %d; leave tab out to use the current one", tab)
	}
	return nil
}

func checkView(view string) error {
	return checkChoice("view", view, "outline", "text", "html")
}

// checkChoice lets an empty value pass, which stands for the first choice.
func checkChoice(field, value string, choices ...string) error {
	if value != "" && !slices.Contains(choices, value) {
		return api.Errorf(api.Invalid, "the field %q must be one of %s, not %.40q", field, strings.Join(choices, ", "), value)
	}
	return nil
}
