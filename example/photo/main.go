// Photo stretches the contrast of a picture with a fold and a map.
//
// Usage:
//
//	photo [-o out.png] [picture]
//
// The picture is a PNG or JPEG file. Without one, photo draws the Mandelbrot set
// first. The result keeps opacity, bit depth and which way is up, but no metadata.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gpugen/gpugen/example/internal/output"
	"github.com/gpugen/gpugen/rt"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("photo: ")
	path := flag.String("o", "", "the PNG `file` to write (default NAME-stretched.png in this directory)")
	flag.Parse()
	if flag.NArg() > 1 {
		log.Fatal("usage: photo [-o out.png] [picture]")
	}
	if err := run(context.Background(), os.Stdout, flag.Arg(0), *path); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, report io.Writer, input, path string) error {
	if path == "" {
		path = defaultOutput(input)
	}
	if err := output.Check(path, input, ".png"); err != nil {
		return err
	}
	device, err := rt.Default()
	if err != nil {
		return err
	}
	pic, err := load(ctx, input)
	if err != nil {
		return err
	}

	start := time.Now()
	stretched, used, err := Stretch(ctx, pic.pixels)
	if err != nil {
		return err
	}
	elapsed := time.Since(start)

	pic.pixels = stretched
	if err := pic.write(path); err != nil {
		return err
	}
	fmt.Fprintf(report, "device: %s\n", device.Name())
	fmt.Fprintf(report, "levels: %s\n", describe(used))
	fmt.Fprintf(report, "time:   %v for %d x %d pixels, with loading the kernel and copying\n",
		elapsed.Round(time.Microsecond), pic.Bounds().Dx(), pic.Bounds().Dy())
	fmt.Fprintf(report, "wrote:  %s\n", path)
	return nil
}

func load(ctx context.Context, input string) (picture, error) {
	if input != "" {
		return readPicture(input)
	}
	pixels, err := Mandelbrot(ctx, 720, 1080)
	return picture{pixels: pixels}, err
}

func defaultOutput(input string) string {
	if input == "" {
		input = "mandelbrot"
	}
	return strings.TrimSuffix(filepath.Base(input), filepath.Ext(input)) + "-stretched.png"
}

func describe(used gamut) string {
	darkest, brightest := used.levels()
	switch {
	case used.flat():
		return "unchanged, since at most one colour is visible"
	case darkest == 0 && brightest == full:
		return "unchanged, since they already span 0..255"
	}
	return fmt.Sprintf("%d..%d stretched to 0..255", narrow(darkest), narrow(brightest))
}
