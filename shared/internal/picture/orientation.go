package picture

import (
	"bytes"
	"encoding/binary"
	"io"
)

// One tag is read here by hand: a library for metadata costs the engine half a megabyte, and time at every start.

// orientation gives the EXIF tag that says how a camera was held, or 0. Browsers heed it only in these formats.
// Broken metadata does not spoil a picture.
func orientation(file io.ReaderAt, format string) uint16 {
	switch format {
	case "jpeg":
		return orientationIn(exifOfJPEG(file))
	case "png":
		return orientationIn(exifOfPNG(file))
	}
	return 0
}

// mostParts bounds the search. A camera writes its EXIF among the first few.
const mostParts = 1000

// exifOfJPEG looks through the segments before the pixels. Each has a marker, and a length that counts itself.
func exifOfJPEG(file io.ReaderAt) io.ReaderAt {
	const padding, app1, startOfScan, label = 0xff, 0xe1, 0xda, "Exif\x00\x00"
	at := int64(2)
	for range mostParts {
		head := bytesAt(file, at, 4+len(label))
		length := int64(binary.BigEndian.Uint16(head[2:]))
		switch {
		case head[0] != padding || head[1] == startOfScan:
			return bytes.NewReader(nil)
		case head[1] == padding:
			at++
		case head[1] == app1 && string(head[4:]) == label:
			return io.NewSectionReader(file, at+int64(len(head)), max(0, length-2-int64(len(label))))
		default:
			at += 2 + length
		}
	}
	return bytes.NewReader(nil)
}

// exifOfPNG looks through the chunks before the pixels. Each has a length and a type, and ends with a checksum.
func exifOfPNG(file io.ReaderAt) io.ReaderAt {
	at := int64(8)
	for range mostParts {
		head := bytesAt(file, at, 8)
		length := int64(binary.BigEndian.Uint32(head))
		switch {
		case string(head[4:]) == "eXIf":
			return io.NewSectionReader(file, at+8, length)
		case string(head[4:]) == "IDAT" || head[4] == 0:
			return bytes.NewReader(nil)
		}
		at += 8 + length + 4
	}
	return bytes.NewReader(nil)
}

// orientationIn reads the first directory of a TIFF structure.
func orientationIn(exif io.ReaderAt) uint16 {
	const orientationTag, entrySize = 0x112, 12
	head := bytesAt(exif, 0, 8)
	var order binary.ByteOrder = binary.BigEndian
	if string(head[:2]) == "II" {
		order = binary.LittleEndian
	}
	directory := int64(order.Uint32(head[4:]))
	for index := range int64(order.Uint16(bytesAt(exif, directory, 2))) {
		if entry := bytesAt(exif, directory+2+index*entrySize, entrySize); order.Uint16(entry) == orientationTag {
			return order.Uint16(entry[8:])
		}
	}
	return 0
}

// bytesAt gives zeros for what cannot be read.
func bytesAt(file io.ReaderAt, at int64, size int) []byte {
	found := make([]byte, size)
	_, _ = file.ReadAt(found, at)
	return found
}
