package strictjson

import "bobbin/shared/api"

// CheckDepth refuses JSON that nests deeper than api.MaxJSONDepth. Call it before
// decoding into recursive types: in wasm, a stack overflow cannot be recovered from.
func CheckDepth(data []byte) error {
	depth, inString := 0, false
	for at := 0; at < len(data); at++ {
		switch c := data[at]; {
		case inString && c == '\\':
			at++
		case c == '"':
			inString = !inString
		case inString:
		case c == '{' || c == '[':
			if depth++; depth > api.MaxJSONDepth {
				return api.Errorf(api.Limit, "the JSON nests deeper than %d levels", api.MaxJSONDepth)
			}
		case c == '}' || c == ']':
			depth--
		}
	}
	return nil
}
