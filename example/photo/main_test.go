package main

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

var threePixels = image.Rect(0, 0, 3, 1)

func paint(img draw.Image, colours ...color.Color) image.Image {
	for x, c := range colours {
		img.Set(x, 0, c)
	}
	return img
}

func rgba(r, g, b, a uint8) color.Color    { return color.NRGBA{R: r, G: g, B: b, A: a} }
func rgba64(r, g, b, a uint16) color.Color { return color.NRGBA64{R: r, G: g, B: b, A: a} }

func encode(t *testing.T, img image.Image) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := png.Encode(&file, img); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func save(t *testing.T, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func open(t *testing.T, path string) image.Image {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	img, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return img
}

func stretchFile(t *testing.T, input string) image.Image {
	t.Helper()
	output := filepath.Join(t.TempDir(), "out.png")
	if err := run(t.Context(), io.Discard, input, output); err != nil {
		t.Fatal(err)
	}
	return open(t, output)
}

func TestEveryKindOfPNG(t *testing.T) {
	flat := paint(image.NewRGBA(threePixels), rgba(200, 50, 50, 255), rgba(200, 50, 50, 255), rgba(200, 50, 50, 255))
	invisible := paint(image.NewNRGBA(threePixels), rgba(1, 2, 3, 0), rgba(4, 5, 6, 0), rgba(7, 8, 9, 0))
	palette := color.Palette{rgba(100, 110, 120, 255), rgba(151, 100, 100, 2), rgba(0, 255, 0, 0)}
	for name, c := range map[string]struct{ in, want image.Image }{
		"colour": {
			paint(image.NewRGBA(threePixels), rgba(100, 110, 120, 255), rgba(151, 100, 100, 255), rgba(130, 130, 130, 255)),
			paint(image.NewRGBA(threePixels), rgba(0, 50, 100, 255), rgba(255, 0, 0, 255), rgba(150, 150, 150, 255)),
		},
		"faint and invisible pixels": {
			paint(image.NewNRGBA(threePixels), palette...),
			paint(image.NewNRGBA(threePixels), rgba(0, 50, 100, 255), rgba(255, 0, 0, 2), rgba(0, 255, 0, 0)),
		},
		"paletted": {
			&image.Paletted{Pix: []uint8{0, 1, 2}, Stride: 3, Rect: threePixels, Palette: palette},
			paint(image.NewNRGBA(threePixels), rgba(0, 50, 100, 255), rgba(255, 0, 0, 2), rgba(0, 255, 0, 0)),
		},
		"grey": {
			&image.Gray{Pix: []uint8{10, 11, 13}, Stride: 3, Rect: threePixels},
			&image.Gray{Pix: []uint8{0, 85, 255}, Stride: 3, Rect: threePixels},
		},
		"16-bit grey": {
			paint(image.NewGray16(threePixels), color.Gray16{Y: 1000}, color.Gray16{Y: 1001}, color.Gray16{Y: 1007}),
			paint(image.NewGray16(threePixels), color.Gray16{Y: 0}, color.Gray16{Y: 9362}, color.Gray16{Y: 65535}),
		},
		"16-bit colour": {
			paint(image.NewNRGBA64(threePixels), rgba64(500, 501, 507, 9), rgba64(507, 500, 500, 65535)),
			paint(image.NewNRGBA64(threePixels), rgba64(0, 9362, 65535, 9), rgba64(65535, 0, 0, 65535)),
		},
		"one colour":      {flat, flat},
		"nothing visible": {invisible, invisible},
	} {
		t.Run(name, func(t *testing.T) {
			if got := stretchFile(t, save(t, "in.png", encode(t, c.in))); !reflect.DeepEqual(got, c.want) {
				t.Errorf("got %T %v, want %T %v", got, got, c.want, c.want)
			}
		})
	}
}

func checkFullRange(t *testing.T, img image.Image) {
	t.Helper()
	darkest, brightest := uint32(full), uint32(0)
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			r, g, b, _ := img.At(x, y).RGBA()
			darkest, brightest = min(darkest, r, g, b), max(brightest, r, g, b)
		}
	}
	if darkest != 0 || brightest != full {
		t.Errorf("levels span %d..%d, want 0..%d", darkest, brightest, full)
	}
}

func TestJPEG(t *testing.T) {
	ramp := image.NewRGBA(image.Rect(0, 0, 37, 21))
	for y := range 21 {
		for x := range 37 {
			ramp.Set(x, y, rgba(uint8(100+x), uint8(100+y), 110, 255))
		}
	}
	var file bytes.Buffer
	if err := jpeg.Encode(&file, ramp, nil); err != nil {
		t.Fatal(err)
	}
	got := stretchFile(t, save(t, "ramp.jpg", file.Bytes()))
	if got.Bounds() != ramp.Bounds() {
		t.Errorf("bounds are %v, want %v", got.Bounds(), ramp.Bounds())
	}
	checkFullRange(t, got)
}

func TestNoArgumentDrawsMandelbrot(t *testing.T) {
	t.Chdir(t.TempDir())
	var report strings.Builder
	if err := run(t.Context(), &report, "", ""); err != nil {
		t.Fatal(err)
	}
	checkFullRange(t, open(t, "mandelbrot-stretched.png"))
	for _, want := range []string{"device: ", "89..166 stretched", "1080 x 720"} {
		if !strings.Contains(report.String(), want) {
			t.Errorf("the report lacks %q:\n%s", want, &report)
		}
	}
}

func TestDefaultOutputSparesTheInput(t *testing.T) {
	original := &image.Gray{Pix: []uint8{10, 11, 13}, Stride: 3, Rect: threePixels}
	input := save(t, "cat-stretched.png", encode(t, original))
	t.Chdir(filepath.Dir(input))
	if err := run(t.Context(), io.Discard, input, ""); err != nil {
		t.Fatal(err)
	}
	checkFullRange(t, open(t, "cat-stretched-stretched.png"))
	if !reflect.DeepEqual(open(t, input), original) {
		t.Error("the input changed")
	}
}

func TestOutputNeverReplacesTheInputOrBeliesItsName(t *testing.T) {
	original := encode(t, &image.Gray{Pix: []uint8{10, 11, 13}, Stride: 3, Rect: threePixels})
	input := save(t, "a.png", original)
	for output, want := range map[string]string{input: "is the input", filepath.Join(t.TempDir(), "b.jpg"): "end it in .png"} {
		if err := run(t.Context(), io.Discard, input, output); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
	if now, err := os.ReadFile(input); err != nil || !bytes.Equal(now, original) {
		t.Errorf("the input changed (%v)", err)
	}
}

func TestBadFiles(t *testing.T) {
	good := encode(t, image.NewGray(threePixels))
	huge := bytes.Clone(good)
	binary.BigEndian.PutUint32(huge[16:], 100000)
	binary.BigEndian.PutUint32(huge[20:], 100000)
	binary.BigEndian.PutUint32(huge[29:], crc32.ChecksumIEEE(huge[12:29]))
	for input, want := range map[string]string{
		filepath.Join(t.TempDir(), "absent.png"): "absent.png",
		save(t, "empty.png", nil):                "empty.png: not a PNG or JPEG",
		save(t, "words.jpg", []byte("hello")):    "words.jpg: not a PNG or JPEG",
		save(t, "stub.png", good[:12]):           "stub.png: cannot read this png file",
		save(t, "cut.png", good[:len(good)-20]):  "cut.png: cannot read this png file",
		save(t, "huge.png", huge):                "100000 x 100000 is more than the limit",
	} {
		output := filepath.Join(t.TempDir(), "out.png")
		if err := run(t.Context(), io.Discard, input, output); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
		if _, err := os.Stat(output); err == nil {
			t.Errorf("%s left an output behind", input)
		}
	}
}
