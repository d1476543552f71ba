package enginetest

import "encoding/json"

type object = map[string]any

func toJSON(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}
