package compile

import (
	"bytes"
	"regexp"
	"testing"

	"github.com/gpugen/gpugen/gen/internal/load"
)

func goFileOf(t *testing.T, dir string) []byte {
	t.Helper()
	packages, err := load.Packages(load.Config{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	p := packages[0].Programs[0]
	output, diagnostics := Package(p, p.Kernels, options)
	if output == nil {
		t.Fatal(diagnostics)
	}
	return output.Go
}

func TestLoopsHaveClausesAndTheUsersNames(t *testing.T) {
	text := goFileOf(t, "testdata/readable")
	loop := regexp.MustCompile(`for \w+ := range signalCols \{\s+scaled := gain \* signalPart\[\w+\]\s+energy \+= scaled \* scaled\s+\}`)
	if !loop.Match(text) || bytes.Contains(text, []byte("for {")) {
		t.Errorf("want a loop like the user's own, and none without a condition; got\n%s", text)
	}
}

func TestSmallestExampleStaysShort(t *testing.T) {
	const most = 160
	if lines := bytes.Count(goFileOf(t, "../../../example/dot"), []byte("\n")); lines > most {
		t.Errorf("the Go file of example/dot has %d lines, want at most %d", lines, most)
	}
}
