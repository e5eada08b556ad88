package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gpugen/gpugen/gen"
)

func TestProgressOverwritesOneLine(t *testing.T) {
	p := gen.Progress{Path: "example.com/p", Done: 3, Total: 8, Elapsed: 2100 * time.Millisecond, Running: []string{"blur", "dot"}}
	short := progressLine(p)
	if want := "gpugen: p: NVRTC has done 3 of 8 in 2s: blur, dot"; strings.TrimSpace(short) != want {
		t.Errorf("got %q, want %q", short, want)
	}
	p.Running = append(p.Running, strings.Repeat("x", 100))
	if long := progressLine(p); len(long) != len(short) {
		t.Errorf("%q would not be covered by %q", long, short)
	}
	p.Done = p.Total
	if last := progressLine(p); strings.TrimSpace(last) != "" || len(last) != len(short) {
		t.Errorf("%q does not blank the line", last)
	}
}

func TestAFileGetsNoProgress(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if progressOn(file) != nil {
		t.Error("a file is taken for a terminal")
	}
}
