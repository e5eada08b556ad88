package main

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestMultiplyMatchesALoop(t *testing.T) {
	const rows, columns = 3000, 500
	rng := rand.New(rand.NewPCG(1, 2))
	x, want := make([]float64, columns), make([]float64, rows)
	for i := range x {
		x[i] = float64(rng.IntN(19) - 9)
	}
	cells := make([]cell, 20000)
	for i := range cells {
		// The first rows are very long, and most others are empty.
		c := cell{rows / (2 + rng.Int32N(rows)), rng.Int32N(columns), float64(rng.IntN(9))}
		cells[i] = c
		want[c.row] += c.value * x[c.column]
	}
	m := newMatrix(rows, columns, cells)
	got, err := Multiply(t.Context(), m.rowStarts, m.entries, x)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %s, want %s", summary(got), summary(want))
	}
}

func TestRun(t *testing.T) {
	output := filepath.Join(t.TempDir(), "product.mtx")
	for _, c := range []struct{ input, output, want string }{
		{"", "", "product: [0 0 0] ... [0 0 100001], norm 100001\n"},
		{"testdata/small.mtx", output, "matrix:  4 x 5, 6 entries\nproduct: [-6.5 3606 0 -1], norm 3606.01\n"},
	} {
		var report strings.Builder
		if err := run(t.Context(), &report, c.input, c.output); err != nil || !strings.Contains(report.String(), c.want) {
			t.Errorf("%q gave error %v and the report\n%swant one with\n%s", c.input, err, &report, c.want)
		}
	}
	const want = "%%MatrixMarket matrix array real general\n4 1\n-6.5\n3606\n0\n-1\n"
	if got, err := os.ReadFile(output); err != nil || string(got) != want {
		t.Errorf("wrote %q (%v), want %q", got, err, want)
	}
}

func TestOutputNeverReplacesTheInput(t *testing.T) {
	const matrix = exampleBanner + "\n1 1 1\n1 1 5\n"
	path := filepath.Join(t.TempDir(), "a.mtx")
	if err := os.WriteFile(path, []byte(matrix), 0o666); err != nil {
		t.Fatal(err)
	}
	err := run(t.Context(), new(strings.Builder), path, path)
	if now, _ := os.ReadFile(path); err == nil || string(now) != matrix {
		t.Errorf("got error %v, and the input is now %q", err, now)
	}
}
