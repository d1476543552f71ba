package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

func prepare(file []byte) (transcript.Image, error) {
	return Prepare("a.img", bytes.NewReader(file), int64(len(file)))
}

func decoded(t *testing.T, file []byte) (image.Image, transcript.Image) {
	t.Helper()
	prepared, err := prepare(file)
	if err != nil {
		t.Fatal(err)
	}
	shown, format, err := image.Decode(bytes.NewReader(prepared.Data))
	if err != nil || "image/"+format != prepared.MediaType || shown.Bounds().Size() != image.Pt(prepared.Width, prepared.Height) {
		t.Fatalf("the data is %s (%v), which is not what is said of it", format, err)
	}
	return shown, prepared
}

func asPNG(t *testing.T, source image.Image) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := png.Encode(&file, source); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// photo is black, with a white corner at the top left as it is stored.
func photo(t *testing.T, orientation byte) []byte {
	t.Helper()
	source := image.NewGray(image.Rect(0, 0, 64, 32))
	draw.Draw(source, image.Rect(0, 0, 16, 16), image.White, image.Point{}, draw.Src)
	var file bytes.Buffer
	if err := jpeg.Encode(&file, source, nil); err != nil {
		t.Fatal(err)
	}
	exif := "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string(orientation) + "\x00\x00\x00\x00\x00\x00"
	return slices.Concat(file.Bytes()[:2], []byte(exif), file.Bytes()[2:])
}

func TestPhotoIsTurnedUprightAndLosesItsMetadata(t *testing.T) {
	corners := map[byte]image.Point{1: {4, 4}, 2: {60, 4}, 3: {60, 28}, 4: {4, 28}, 5: {4, 4}, 6: {28, 4}, 7: {28, 60}, 8: {4, 60}}
	for orientation, corner := range corners {
		shown, prepared := decoded(t, photo(t, orientation))
		if light, _, _, _ := shown.At(corner.X, corner.Y).RGBA(); light < 0xe000 || (prepared.Height == 64) != (orientation > 4) {
			t.Errorf("orientation %d: %d by %d pixels, with %#x at %v", orientation, prepared.Width, prepared.Height, light, corner)
		}
		if bytes.Contains(prepared.Data, []byte("Exif")) {
			t.Errorf("orientation %d: the metadata is still there", orientation)
		}
	}
}

func TestLargeNoisyImageFitsEveryLimit(t *testing.T) {
	noise := image.NewNRGBA(image.Rect(0, 0, 1200, 1000))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	_, prepared := decoded(t, asPNG(t, noise))
	if pixels := prepared.Width * prepared.Height; pixels > MaxPixels || pixels < MaxPixels*9/10 || len(prepared.Data) > maxBytes {
		t.Errorf("got %d by %d pixels in %d bytes", prepared.Width, prepared.Height, len(prepared.Data))
	}
}

func TestTransparencyBecomesWhite(t *testing.T) {
	var file bytes.Buffer
	if err := gif.Encode(&file, image.NewPaletted(image.Rect(0, 0, 4, 4), color.Palette{color.Transparent}), nil); err != nil {
		t.Fatal(err)
	}
	shown, _ := decoded(t, file.Bytes())
	if got := color.GrayModel.Convert(shown.At(1, 1)); got != (color.Gray{Y: 255}) {
		t.Errorf("got %v", got)
	}
}

func TestHugeImageIsRefusedByItsHeader(t *testing.T) {
	file := asPNG(t, image.NewGray(image.Rect(0, 0, 1, 1)))
	binary.BigEndian.PutUint32(file[16:], 30_000)
	binary.BigEndian.PutUint32(file[20:], 30_000)
	binary.BigEndian.PutUint32(file[29:], crc32.ChecksumIEEE(file[12:29]))
	if _, err := prepare(file); api.KindOf(err) != api.Limit || !strings.Contains(err.Error(), "30000 by 30000") {
		t.Errorf("got %v", err)
	}
}

func TestOtherFilesAreNotImages(t *testing.T) {
	for _, content := range []string{"", "a,b\r\n", "<svg/>", "%PDF-1.7"} {
		if _, err := prepare([]byte(content)); !errors.Is(err, ErrNotImage) {
			t.Errorf("%q: got %v", content, err)
		}
	}
}
