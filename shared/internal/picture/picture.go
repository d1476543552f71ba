// Package picture turns an image file into one that every provider takes.
package picture

import (
	"bytes"
	"errors"
	"image"
	_ "image/gif" // Registers the format.
	"image/jpeg"
	"image/png"
	"io"
	"math"

	_ "golang.org/x/image/webp" // Registers the format.

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

// Anthropic scales down what is larger than these, and has the tightest limits of the providers.
const (
	MaxSide   = 1568
	MaxPixels = 1_150_000
	maxBytes  = 1 << 20
)

// ErrNotImage means that a file is not a PNG, JPEG, GIF or WebP image.
var ErrNotImage = errors.New("not an image")

// Prepare reads an image, turns it upright and scales it down. A photo loses its
// metadata, such as where it was taken. An animation gives its first frame.
func Prepare(path string, content io.ReaderAt, size int64) (transcript.Image, error) {
	open := func() *io.SectionReader { return io.NewSectionReader(content, 0, size) }
	config, format, err := image.DecodeConfig(open())
	switch {
	case errors.Is(err, image.ErrFormat):
		return transcript.Image{}, ErrNotImage
	case err != nil:
		return transcript.Image{}, unreadable(path, err)
	case int64(config.Width)*int64(config.Height) > api.MaxImagePixels:
		return transcript.Image{}, api.Errorf(api.Limit, "the image %q has %d by %d pixels, over the limit of %d million; make it smaller", path, config.Width, config.Height, api.MaxImagePixels/1_000_000)
	}
	source, _, err := image.Decode(open())
	if err == nil && source.Bounds().Empty() {
		err = errors.New("it has no pixels")
	}
	if err != nil {
		return transcript.Image{}, unreadable(path, err)
	}
	fitted := fit(source, orientation(open(), format))
	prepared := transcript.Image{Path: path, Width: fitted.Rect.Dx(), Height: fitted.Rect.Dy()}
	prepared.MediaType, prepared.Data, err = encode(fitted, format == "jpeg")
	return prepared, err
}

func unreadable(path string, cause error) error {
	if _, fromStore := errors.AsType[*api.Error](cause); fromStore {
		return cause
	}
	return api.Errorf(api.Invalid, "the image %q cannot be read (%v); save it again as PNG or JPEG", path, cause)
}

func scaleFor(size image.Point) float64 {
	width, height := float64(size.X), float64(size.Y)
	return min(1, MaxSide/max(width, height), math.Sqrt(MaxPixels/(width*height)))
}

// encode keeps drawings and screenshots sharp as PNG, for as long as that is small enough.
func encode(fitted image.Image, photo bool) (mediaType string, data []byte, err error) {
	var out bytes.Buffer
	if !photo {
		if err := png.Encode(&out, fitted); err != nil || out.Len() <= maxBytes {
			return "image/png", out.Bytes(), err
		}
	}
	for quality := 85; ; quality /= 2 {
		out.Reset()
		if err := jpeg.Encode(&out, fitted, &jpeg.Options{Quality: quality}); err != nil || out.Len() <= maxBytes || quality <= 1 {
			return "image/jpeg", out.Bytes(), err
		}
	}
}
