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

// tagged is an EXIF directory with the camera's make, and then the orientation.
func tagged(order binary.AppendByteOrder, orientation uint16) []byte {
	exif := []byte("MM")
	if order == binary.LittleEndian {
		exif = []byte("II")
	}
	exif = order.AppendUint16(order.AppendUint32(order.AppendUint16(exif, 42), 8), 2)
	for _, entry := range [][3]uint16{{0x10f, 2, 0}, {0x112, 3, orientation}} {
		exif = order.AppendUint32(order.AppendUint16(order.AppendUint16(exif, entry[0]), entry[1]), 1)
		exif = append(order.AppendUint16(exif, entry[2]), 0, 0)
	}
	return append(exif, 0, 0, 0, 0)
}

// cornered is black, with a white corner at the top left.
func cornered() image.Image {
	source := image.NewGray(image.Rect(0, 0, 64, 32))
	draw.Draw(source, image.Rect(0, 0, 16, 16), image.White, image.Point{}, draw.Src)
	return source
}

// photo has other metadata, and a byte of padding, before its EXIF.
func photo(t *testing.T, exif []byte) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := jpeg.Encode(&file, cornered(), nil); err != nil {
		t.Fatal(err)
	}
	head := binary.BigEndian.AppendUint16([]byte("\xff\xe1\x00\x05xmp\xff\xff\xe1"), uint16(len(exif)+8))
	return slices.Concat(file.Bytes()[:2], head, []byte("Exif\x00\x00"), exif, file.Bytes()[2:])
}

func photoAsPNG(t *testing.T, exif []byte) []byte {
	t.Helper()
	const afterHeader = 33
	file, body := asPNG(t, cornered()), append([]byte("eXIf"), exif...)
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(len(exif))), body...)
	return slices.Concat(file[:afterHeader], binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(body)), file[afterHeader:])
}

func TestPhotoIsTurnedUprightAndLosesItsMetadata(t *testing.T) {
	corners := map[uint16]image.Point{1: {4, 4}, 2: {60, 4}, 3: {60, 28}, 4: {4, 28}, 5: {4, 4}, 6: {28, 4}, 7: {28, 60}, 8: {4, 60}}
	for orientation, corner := range corners {
		big, little := tagged(binary.BigEndian, orientation), tagged(binary.LittleEndian, orientation)
		for kind, file := range map[string][]byte{"JPEG": photo(t, big), "little-endian JPEG": photo(t, little), "PNG": photoAsPNG(t, big)} {
			shown, prepared := decoded(t, file)
			if light, _, _, _ := shown.At(corner.X, corner.Y).RGBA(); light < 0xe000 || (prepared.Height == 64) != (orientation > 4) {
				t.Errorf("%s, orientation %d: %d by %d pixels, with %#x at %v", kind, orientation, prepared.Width, prepared.Height, light, corner)
			}
			if bytes.Contains(bytes.ToLower(prepared.Data), []byte("exif")) {
				t.Errorf("%s, orientation %d: the metadata is still there", kind, orientation)
			}
		}
	}
}

func TestBrokenMetadataDoesNotSpoilAPhoto(t *testing.T) {
	whole := tagged(binary.BigEndian, 6)
	for at := range whole {
		spoilt := slices.Clone(whole)
		spoilt[at] = 0xff
		for _, file := range [][]byte{photo(t, whole[:at]), photo(t, spoilt), photoAsPNG(t, whole[:at]), photoAsPNG(t, spoilt)} {
			if _, prepared := decoded(t, file); prepared.Width*prepared.Height != 64*32 {
				t.Errorf("broken at byte %d: %d by %d pixels", at, prepared.Width, prepared.Height)
			}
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
