package picture

import (
	"cmp"
	"image"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"

	"bobbin/shared/internal/pace"
)

// turning maps the unit square of an image as it is stored onto that of the upright one.
type turning f64.Aff3

var upright = turning{1, 0, 0, 0, 1, 0}

// turnings has the other values of the EXIF tag Orientation.
var turnings = map[uint16]turning{
	2: {-1, 0, 1, 0, 1, 0},
	3: {-1, 0, 1, 0, -1, 1},
	4: {1, 0, 0, 0, -1, 1},
	5: {0, 1, 0, 1, 0, 0},
	6: {0, -1, 1, 1, 0, 0},
	7: {0, -1, 1, -1, 0, 1},
	8: {0, 1, 0, -1, 0, 1},
}

// fit draws an image upright, on white, and within the limits.
func fit(source image.Image, orientation uint16) *image.RGBA {
	turn := cmp.Or(turnings[orientation], upright)
	from := source.Bounds()
	size := from.Size()
	if turn[0] == 0 {
		size.X, size.Y = size.Y, size.X
	}
	scale := scaleFor(size)
	fitted := image.NewRGBA(image.Rect(0, 0, max(1, int(float64(size.X)*scale)), max(1, int(float64(size.Y)*scale))))
	draw.Draw(fitted, fitted.Rect, image.White, image.Point{}, draw.Src)

	var matrix f64.Aff3
	for row, side := range []int{fitted.Rect.Dx(), fitted.Rect.Dy()} {
		x, y := turn[3*row]*float64(side)/float64(from.Dx()), turn[3*row+1]*float64(side)/float64(from.Dy())
		matrix[3*row], matrix[3*row+1] = x, y
		matrix[3*row+2] = turn[3*row+2]*float64(side) - x*float64(from.Min.X) - y*float64(from.Min.Y)
	}
	// In stripes, since wasm runs nothing else meanwhile. Scale would need a copy of the whole source.
	const stripe = 16
	var pacer pace.Pacer
	for top := 0; top < fitted.Rect.Dy(); top += stripe {
		rows, _ := fitted.SubImage(image.Rect(0, top, fitted.Rect.Dx(), top+stripe)).(*image.RGBA)
		draw.BiLinear.Transform(rows, matrix, source, from, draw.Over, nil)
		pacer.Step()
	}
	return fitted
}
