package turn

import "bobbin/shared/transcript"

// Anthropic takes 100 images in a request. Gemini takes a request of 20 MB, in which images are base64.
const mostImages, mostImageBytes = 96, 12 << 20

// imageLoad is what images add to a request beside their tokens.
type imageLoad struct{ count, bytes int }

func (l *imageLoad) add(message transcript.Message) {
	l.count += len(message.Images())
	l.bytes += message.ImageBytes()
}

// exceeds reports whether the load is more than one of so many shares of what a request can take.
func (l *imageLoad) exceeds(shares int) bool {
	return l.count > mostImages/shares || l.bytes > mostImageBytes/shares
}

// imagesAsBytes is the size of a text with about as many tokens as the message's images.
func imagesAsBytes(message transcript.Message) int {
	const pixelsPerToken = 750
	pixels := 0
	for _, image := range message.Images() {
		pixels += image.Width * image.Height
	}
	return pixels / pixelsPerToken * 1000 / usualDensity
}
