package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg"
	"image/png"
	"os"

	"github.com/gpugen/gpugen/example/internal/output"
	"github.com/gpugen/gpugen/rt/arr"
)

// maxPixels stops a damaged header from taking all memory.
const maxPixels = 1 << 28

// A picture is pixels, and what it takes to save them as they came.
type picture struct {
	pixels arr.Dense[arr.Ix2, pixel]
	grey   bool
	deep   bool // 16 bits a channel
}

func readPicture(path string) (picture, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return picture{}, err
	}
	img, err := decode(data)
	if err != nil {
		return picture{}, fmt.Errorf("%s: %w", path, err)
	}
	p := pictureOf(img)
	p.pixels = orientationOf(data).undo(p.pixels)
	return p, nil
}

func decode(data []byte) (image.Image, error) {
	header, format, err := image.DecodeConfig(bytes.NewReader(data))
	switch {
	case errors.Is(err, image.ErrFormat):
		return nil, errors.New("not a PNG or JPEG file")
	case err != nil:
		return nil, fmt.Errorf("cannot read this %s file: %w", format, err)
	case int64(header.Width)*int64(header.Height) > maxPixels:
		return nil, fmt.Errorf("%d x %d is more than the limit of %d pixels", header.Width, header.Height, maxPixels)
	}
	img, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("cannot read this %s file: %w", format, err)
	}
	return img, nil
}

func pictureOf(img image.Image) picture {
	var p picture
	switch img.(type) {
	case *image.Gray:
		p.grey = true
	case *image.Gray16:
		p.grey, p.deep = true, true
	case *image.RGBA64, *image.NRGBA64:
		p.deep = true
	}
	box := img.Bounds()
	p.pixels.Shape = arr.Ix2{box.Dy(), box.Dx()}
	p.pixels.Data = make([]pixel, 0, box.Dy()*box.Dx())
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			p.pixels.Data = append(p.pixels.Data, pixelOf(img.At(x, y)))
		}
	}
	return p
}

func pixelOf(c color.Color) pixel {
	// The colour model would multiply this type by its opacity and divide again,
	// which loses the colour of faint pixels.
	if c, ok := c.(color.NRGBA); ok {
		return pixel{[3]uint16{widen(c.R), widen(c.G), widen(c.B)}, widen(c.A)}
	}
	wide := color.NRGBA64Model.Convert(c).(color.NRGBA64)
	return pixel{[3]uint16{wide.R, wide.G, wide.B}, wide.A}
}

func widen(level uint8) uint16  { return uint16(level) * 257 }
func narrow(level uint16) uint8 { return uint8((uint32(level) + 128) / 257) }

func (p picture) write(path string) error {
	var file bytes.Buffer
	if err := png.Encode(&file, p); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return output.Write(path, file.Bytes())
}

// Bounds implements [image.Image].
func (p picture) Bounds() image.Rectangle {
	return image.Rect(0, 0, p.pixels.Shape[1], p.pixels.Shape[0])
}

// ColorModel implements [image.Image]. It chooses the kind of PNG written.
func (p picture) ColorModel() color.Model {
	switch {
	case p.grey && p.deep:
		return color.Gray16Model
	case p.grey:
		return color.GrayModel
	case p.deep:
		return color.NRGBA64Model
	}
	return color.NRGBAModel
}

// At implements [image.Image].
func (p picture) At(x, y int) color.Color {
	px := p.pixels.Data[y*p.pixels.Shape[1]+x]
	r, g, b := px.colour[0], px.colour[1], px.colour[2]
	if p.deep {
		return color.NRGBA64{R: r, G: g, B: b, A: px.opacity}
	}
	return color.NRGBA{R: narrow(r), G: narrow(g), B: narrow(b), A: narrow(px.opacity)}
}
