package main

import (
	"bytes"
	"image/gif"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpugen/gpugen/rt/arr"
)

func TestDiffuseMatchesALoop(t *testing.T) {
	const height, width, steps = 19, 45, 7
	plate := arr.Dense[arr.Ix2, float32]{Shape: arr.Ix2{height, width}, Data: make([]float32, height*width)}
	want := make([]float64, height*width)
	for i := range want {
		plate.Data[i] = float32(i*i%17) / 16
		want[i] = float64(plate.Data[i])
	}
	for range steps {
		next := make([]float64, len(want))
		for i, here := range want {
			y, x := i/width, i%width
			around := want[max(y-1, 0)*width+x] + want[min(y+1, height-1)*width+x] +
				want[y*width+max(x-1, 0)] + want[y*width+min(x+1, width-1)]
			next[i] = here + conductivity*(around-4*here)
		}
		want = next
	}

	got, err := Diffuse(t.Context(), plate, steps)
	if err != nil || got.Shape != plate.Shape {
		t.Fatalf("got shape %v and error %v, want shape %v", got.Shape, err, plate.Shape)
	}
	for i := range want {
		if !(math.Abs(float64(got.Data[i])-want[i]) < 1e-5) {
			t.Fatalf("cell %d, %d is %v, want %v", i/width, i%width, got.Data[i], want[i])
		}
	}
}

func TestAnimationCoolsButKeepsItsHeat(t *testing.T) {
	o := options{size: 40, frames: 4, steps: 10, output: filepath.Join(t.TempDir(), "heat.gif")}
	if err := run(t.Context(), io.Discard, o); err != nil {
		t.Fatal(err)
	}
	file, err := os.ReadFile(o.output)
	if err != nil {
		t.Fatal(err)
	}
	animation, err := gif.DecodeAll(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	if len(animation.Image) != o.frames {
		t.Fatalf("got %d frames, want %d", len(animation.Image), o.frames)
	}
	var firstMean float64
	lastPeak := 256
	for i, frame := range animation.Image {
		mean, peak := 0.0, 0
		for _, level := range frame.Pix {
			mean, peak = mean+float64(level)/float64(len(frame.Pix)), max(peak, int(level))
		}
		if i == 0 {
			firstMean = mean
		}
		if peak >= lastPeak || math.Abs(mean-firstMean) > 0.5 {
			t.Errorf("frame %d has peak %d and mean %.2f, want a peak under %d and mean %.2f", i, peak, mean, lastPeak, firstMean)
		}
		lastPeak = peak
	}
}

func TestBadOptions(t *testing.T) {
	for want, o := range map[string]options{
		"-size is 0":      {size: 0, frames: 1, steps: 1},
		"-size is 100000": {size: 100000, frames: 1, steps: 1},
		"-frames is 0":    {size: 8, frames: 0, steps: 1},
		"-steps is -1":    {size: 8, frames: 1, steps: -1},
		"end it in .gif":  {size: 8, frames: 1, steps: 1, output: filepath.Join(t.TempDir(), "heat.png")},
		"absent":          {size: 8, frames: 1, steps: 1, output: filepath.Join(t.TempDir(), "absent", "heat.gif")},
	} {
		if err := run(t.Context(), io.Discard, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave error %v, want one with %q", o, err, want)
		}
	}
}
