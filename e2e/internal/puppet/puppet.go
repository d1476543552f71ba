package puppet

import "slices"

// The puppet is a one-layer llama whose weights are set by hand. It reads one token for each byte.
const (
	// Model is the puppet's name on the server.
	Model = "puppet"
	// Greeting is its answer when it is offered no tools.
	Greeting = "Hello, wörld."
	// Path is the file that it writes when it is offered tools.
	Path = "weather.txt"
	// Content is what it writes there.
	Content = "Sunny in Köln.\n"
	// Answer is what it says once the prompt holds a tool's result.
	Answer = "It is written."
)

// vocabulary is a byte-level BPE vocabulary that merges nothing.
type vocabulary struct {
	tokens []string
	kinds  []int32
}

const plainToken, controlToken, markerToken = 1, 3, 4

func (v *vocabulary) add(kind int32, token string) int {
	v.tokens, v.kinds = append(v.tokens, token), append(v.kinds, kind)
	return len(v.tokens) - 1
}

// words adds plain tokens, in GPT-2's spelling of bytes as visible characters.
func (v *vocabulary) words(words ...string) []int {
	var ids []int
	for _, word := range words {
		var glyphs []rune
		for _, b := range []byte(word) {
			glyph := rune(b)
			switch {
			case b <= ' ':
				glyph += 256
			case b >= 127 && b <= 160:
				glyph += 162
			case b == 173:
				glyph = 323
			}
			glyphs = append(glyphs, glyph)
		}
		ids = append(ids, v.add(plainToken, string(glyphs)))
	}
	return ids
}

type cell struct {
	row, column int
	value       float32
}

func matrix(rows, columns int, cells ...cell) tensor {
	values := make([]float32, rows*columns)
	for _, c := range cells {
		values[c.row*columns+c.column] = c.value
	}
	return tensor{columns, values}
}

// weights builds the model file. The embedding is one-hot, and the output matrix is a table
// of each token's successor. One uniform attention head notices the markers of tools and
// results, and the feed-forward layer lets them act only on the newline that ends a prompt.
func weights() []byte {
	const width, hidden, head = 320, 32, 32
	const sawTools, sawResult, goCall, goAnswer = width - 4, width - 3, width - 2, width - 1

	var v vocabulary
	for b := range 256 {
		v.words(string([]byte{byte(b)}))
	}
	v.words("~~") // A BPE vocabulary must have one merge.
	start, end := v.add(controlToken, "<|im_start|>"), v.add(controlToken, "<|im_end|>")
	tools, result := v.add(markerToken, "<tools>"), v.add(markerToken, "<tool_response>")
	greeting := v.words(Greeting[:9], Greeting[9:]) // The cut is inside a character.
	call := slices.Concat(
		[]int{v.add(markerToken, "<tool_call>")},
		v.words("\n"+`{"name": "write", `, `"arguments": {"path": "`+Path, `", "content": "`+Content[:len(Content)-1], `\n"}}`+"\n"),
		[]int{v.add(markerToken, "</tool_call>")})
	answer := v.words(Answer[:5], Answer[5:])

	next := slices.Repeat([]int{greeting[0]}, len(v.tokens))
	for _, chain := range [][]int{greeting, call, answer} {
		for at, successor := range append(slices.Clone(chain[1:]), end) {
			next[chain[at]] = successor
		}
	}
	var embedding []cell
	output := []cell{{call[0], goCall, 4}, {answer[0], goAnswer, 4000}}
	for token, successor := range next {
		embedding, output = append(embedding, cell{token, token, 1}), append(output, cell{successor, token, 4})
	}
	ones := tensor{width, slices.Repeat([]float32{1}, width)}
	return encodeGGUF(map[string]any{
		"general.architecture":                   "llama",
		"general.file_type":                      0,
		"llama.context_length":                   32768,
		"llama.embedding_length":                 width,
		"llama.block_count":                      1,
		"llama.feed_forward_length":              hidden,
		"llama.attention.head_count":             1,
		"llama.attention.head_count_kv":          1,
		"llama.attention.key_length":             head,
		"llama.attention.value_length":           head,
		"llama.attention.layer_norm_rms_epsilon": 1e-9,
		"tokenizer.ggml.model":                   "gpt2",
		"tokenizer.ggml.pre":                     "qwen2",
		"tokenizer.ggml.tokens":                  v.tokens,
		"tokenizer.ggml.token_type":              v.kinds,
		"tokenizer.ggml.merges":                  []string{"~ ~"},
		"tokenizer.ggml.bos_token_id":            start,
		"tokenizer.ggml.eos_token_id":            end,
		"tokenizer.ggml.add_bos_token":           false,
	}, map[string]tensor{
		"token_embd.weight":        matrix(len(next), width, embedding...),
		"blk.0.attn_norm.weight":   ones,
		"blk.0.attn_q.weight":      matrix(head, width),
		"blk.0.attn_k.weight":      matrix(head, width),
		"blk.0.attn_v.weight":      matrix(head, width, cell{0, tools, 1}, cell{1, result, 1}),
		"blk.0.attn_output.weight": matrix(width, head, cell{sawTools, 0, 1}, cell{sawResult, 1, 1}),
		"blk.0.ffn_norm.weight":    ones,
		"blk.0.ffn_gate.weight":    matrix(hidden, width, cell{0, '\n', 1}, cell{1, '\n', 1}),
		"blk.0.ffn_up.weight":      matrix(hidden, width, cell{0, sawTools, 1}, cell{1, sawResult, 1}),
		"blk.0.ffn_down.weight":    matrix(width, hidden, cell{goCall, 0, 100}, cell{goAnswer, 1, 100}),
		"output_norm.weight":       ones,
		"output.weight":            matrix(len(next), width, output...),
	})
}
