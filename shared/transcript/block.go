package transcript

// BlockType says which fields of a block are set.
type BlockType string

// The types of a block.
const (
	BlockText      BlockType = "text"
	BlockReasoning BlockType = "reasoning"
	BlockCall      BlockType = "call"
	// BlockResult has the text that the model is sent, and Result.
	BlockResult BlockType = "result"
	// BlockImage follows a user's text or a result.
	BlockImage BlockType = "image"
)

// Block is one part of a message.
type Block struct {
	Type   BlockType `json:"type"`
	Text   string    `json:"text,omitempty"`
	Call   *Call     `json:"call,omitempty"`
	Result *Result   `json:"result,omitempty"`
	Image  *Image    `json:"image,omitempty"`
	Opaque string    `json:"opaque,omitempty" jsonschema:"The provider's own data for the block, such as a signature."`
}

// Call is a model's request to run a tool.
type Call struct {
	ID        string `json:"id" jsonschema:"Unique within its message."`
	Name      string `json:"name"`
	Arguments string `json:"arguments" jsonschema:"As the model wrote them, so not always valid JSON."`
}

// Result ties a result block to its call.
type Result struct {
	Call    string  `json:"call" jsonschema:"The call's id, in the reply before this message."`
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	Page    *Page   `json:"page,omitempty" jsonschema:"The page that the call read or acted on."`
}

// Page is a web page that a tool has seen.
type Page struct {
	URL   string `json:"url"`
	Title string `json:"title,omitempty"`
}

// Image is a picture as models are sent it: small enough for every provider, so that a thread can change its model.
type Image struct {
	Path      string `json:"path,omitempty" jsonschema:"The workspace file that it was made from."`
	MediaType string `json:"mediaType" jsonschema:"image/png or image/jpeg."`
	Width     int    `json:"width"`
	Height    int    `json:"height"`
	Data      []byte `json:"data"`
}

// ImageBlocks gives each image a block.
func ImageBlocks(images []Image) []Block {
	var blocks []Block
	for _, image := range images {
		blocks = append(blocks, Block{Type: BlockImage, Image: &image})
	}
	return blocks
}

// TextBlocks is the content of a message that holds only text.
func TextBlocks(text string) []Block {
	return []Block{{Type: BlockText, Text: text}}
}
