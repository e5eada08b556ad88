// Heat simulates heat spreading through a plate and writes an animated GIF.
//
// Usage:
//
//	heat [-size cells] [-frames n] [-steps n] [-o heat.gif]
//
// The plate stays on the device from start to end. Only the frames come back.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"io"
	"log"
	"os"
	"time"

	"github.com/gpugen/gpugen/example/internal/output"
	"github.com/gpugen/gpugen/rt"
	"github.com/gpugen/gpugen/rt/arr"
)

const (
	maxSize    = 16384
	frameDelay = 6 // hundredths of a second
)

type options struct {
	size, frames, steps int
	output              string
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("heat: ")
	var o options
	flag.IntVar(&o.size, "size", 128, "`cells` along each side of the plate")
	flag.IntVar(&o.frames, "frames", 30, "frames in the animation")
	flag.IntVar(&o.steps, "steps", 10, "simulation steps between frames")
	flag.StringVar(&o.output, "o", "heat.gif", "the GIF `file` to write")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("unexpected argument %q; name the output with -o", flag.Arg(0))
	}
	if err := run(context.Background(), os.Stdout, o); err != nil {
		log.Fatal(err)
	}
}

func (o options) check() error {
	switch {
	case o.size < 1 || o.size > maxSize:
		return fmt.Errorf("-size is %d, but must be from 1 to %d", o.size, maxSize)
	case o.frames < 1:
		return fmt.Errorf("-frames is %d, but must be at least 1", o.frames)
	case o.steps < 1:
		return fmt.Errorf("-steps is %d, but must be at least 1", o.steps)
	}
	return output.Check(o.output, "", ".gif")
}

func run(ctx context.Context, report io.Writer, o options) error {
	if err := o.check(); err != nil {
		return err
	}
	device, err := rt.Default()
	if err != nil {
		return err
	}
	stream, err := device.NewStream()
	if err != nil {
		return err
	}
	defer stream.Close()

	start := time.Now()
	frames, err := simulate(ctx, stream, o)
	if err != nil {
		return err
	}
	elapsed := time.Since(start)

	if err := writeGIF(o.output, frames, o.size); err != nil {
		return err
	}
	fmt.Fprintf(report, "device: %s\n", device.Name())
	fmt.Fprintf(report, "time:   %v for %d steps on %d x %[3]d cells\n",
		elapsed.Round(time.Microsecond), (o.frames-1)*o.steps, o.size)
	fmt.Fprintf(report, "wrote:  %s\n", o.output)
	return nil
}

// simulate returns the palette indices of each frame.
func simulate(ctx context.Context, stream *rt.Stream, o options) ([][]uint8, error) {
	plate, err := IgniteOn(ctx, stream, o.size)
	if err != nil {
		return nil, err
	}
	defer plate.Free()
	shades, err := rt.Alloc[uint8](stream, arr.Ix2{o.size, o.size})
	if err != nil {
		return nil, err
	}
	defer shades.Free()

	var frames [][]uint8
	for {
		if err := ShadeInto(ctx, stream, shades, plate); err != nil {
			return nil, err
		}
		frame, err := shades.Download(ctx)
		if err != nil {
			return nil, err
		}
		if frames = append(frames, frame); len(frames) == o.frames {
			return frames, nil
		}
		if err := DiffuseInto(ctx, stream, plate, plate, o.steps); err != nil {
			return nil, err
		}
	}
}

func writeGIF(path string, frames [][]uint8, size int) error {
	var animation gif.GIF
	palette := glow()
	for _, frame := range frames {
		img := &image.Paletted{Pix: frame, Stride: size, Rect: image.Rect(0, 0, size, size), Palette: palette}
		animation.Image = append(animation.Image, img)
		animation.Delay = append(animation.Delay, frameDelay)
	}
	var file bytes.Buffer
	if err := gif.EncodeAll(&file, &animation); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return output.Write(path, file.Bytes())
}

// glow returns 256 colours from black through red and yellow to white.
func glow() color.Palette {
	palette := make(color.Palette, 256)
	for i := range palette {
		channel := func(start int) uint8 { return uint8(min(max(3*(i-start), 0), 255)) }
		palette[i] = color.RGBA{R: channel(0), G: channel(85), B: channel(170), A: 255}
	}
	return palette
}
