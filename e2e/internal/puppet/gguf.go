package puppet

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
)

// tensor is a matrix of float32 by rows, or with one row a vector.
type tensor struct {
	columns int
	values  []float32
}

// gguf is a model file in the making; see https://github.com/ggml-org/ggml/blob/master/docs/gguf.md.
type gguf []byte

// The format's codes for types.
const (
	typeUint32  uint32 = 4
	typeInt32   uint32 = 5
	typeFloat32 uint32 = 6
	typeBool    uint32 = 7
	typeString  uint32 = 8
	typeArray   uint32 = 9
	tensorF32   uint32 = 0
)

func encodeGGUF(metadata map[string]any, tensors map[string]tensor) []byte {
	const version, alignment = uint32(3), 32
	file, data := gguf("GGUF"), gguf{}
	file.put(version, uint64(len(tensors)), uint64(len(metadata)))
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		file.put(key)
		file.putTyped(metadata[key])
	}
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		t := tensors[name]
		shape := []uint64{uint64(t.columns)}
		if rows := len(t.values) / t.columns; rows > 1 {
			shape = append(shape, uint64(rows))
		}
		file.put(name, uint32(len(shape)), shape, tensorF32, uint64(len(data)))
		data.put(t.values)
	}
	return slices.Concat(file, make([]byte, -len(file)&(alignment-1)), data)
}

func (g *gguf) put(values ...any) {
	for _, value := range values {
		if text, isText := value.(string); isText {
			g.put(uint64(len(text)), []byte(text))
			continue
		}
		var err error
		if *g, err = binary.Append(*g, binary.LittleEndian, value); err != nil {
			panic(err)
		}
	}
}

func (g *gguf) putTyped(value any) {
	switch value := value.(type) {
	case int:
		g.put(typeUint32, uint32(value))
	case float64:
		g.put(typeFloat32, float32(value))
	case bool:
		g.put(typeBool, value)
	case string:
		g.put(typeString, value)
	case []int32:
		g.put(typeArray, typeInt32, uint64(len(value)), value)
	case []string:
		g.put(typeArray, typeString, uint64(len(value)))
		for _, text := range value {
			g.put(text)
		}
	default:
		panic(fmt.Sprintf("GGUF has no type for %T", value))
	}
}
