package tuning

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

var testSizes = []Size{
	{Name: "p.k.fold.waves", Default: 2, Min: 1, Max: 64},
	{Name: "p.k.map.threads", Default: 128, Choices: []int{64, 128, 256}},
}

func init() { Register(testSizes) }

// start gives a test no settings but a file in the environment, if text is not empty.
func start(t *testing.T, text string) {
	t.Helper()
	path := ""
	if text != "" {
		path = filepath.Join(t.TempDir(), "env.tuning")
		must(t, os.WriteFile(path, []byte(text), 0o666))
	}
	t.Setenv(FileVariable, path)
	Reset()
	t.Cleanup(Reset)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func valuesFor(ctx context.Context, model string) ([]int, error) {
	settings, err := Current()
	if err != nil {
		return nil, err
	}
	values, err := settings.Resolve(model, testSizes)
	if err != nil {
		return nil, err
	}
	return Scoped(ctx, testSizes, values)
}

func expect(t *testing.T, ctx context.Context, model string, want ...int) {
	t.Helper()
	if got, err := valuesFor(ctx, model); err != nil || !slices.Equal(got, want) {
		t.Errorf("on %s: got %v, %v; want %v", model, got, err, want)
	}
}

func TestPrecedence(t *testing.T) {
	ctx := t.Context()
	start(t, "gpugen tuning 1\n[C]\n*.waves = 5\n")
	expect(t, ctx, "A", 2, 128)

	must(t, Load("embedded", "gpugen tuning 1\n[B]\np.k.fold.waves = 4\n[*]\n*.waves = 9\np.k.fold.* = 3\n*.threads = 64\n"))
	expect(t, ctx, "A", 3, 64)
	expect(t, ctx, "B", 4, 64)
	expect(t, ctx, "C", 5, 64)

	must(t, Set("p.k.fold.waves", 8))
	must(t, Set("*.waves", 6))
	expect(t, ctx, "C", 6, 64)
	expect(t, WithSize(WithSize(ctx, "*.waves", 7), "*.threads", 256), "C", 7, 256)
	expect(t, ctx, "C", 6, 64)

	Reset()
	expect(t, ctx, "C", 5, 128)
}

func TestSizesOfMergedOperationsAreSkipped(t *testing.T) {
	start(t, "")
	for name, skipped := range map[string]bool{
		"p.k.filter.items": true, "p.k.fold2.waves": true, "p.*.map3.threads": true, "*.nest0.thread_rows": true,
		"p.k.filter.item": false, "p.j.filter.items": false, "p.k.scan.items": false, "p.k.stencil.lanes": false, "filter.items": false,
	} {
		if err := Load("f", "gpugen tuning 1\n"+name+" = 64"); (err == nil) != skipped {
			t.Errorf("%s gave %v", name, err)
		}
		expect(t, t.Context(), "A", 2, 128)
	}
}

func TestABadSettingChangesNothing(t *testing.T) {
	start(t, "")
	_, unknown := valuesFor(WithSize(t.Context(), "p.k.tile", 1), "A")
	_, outside := valuesFor(WithSize(t.Context(), "*.waves", 0), "A")
	for want, err := range map[string]error{
		"f:3: no size is named p.k.fold.wave; similar names: p.k.fold.waves": Load("f", "gpugen tuning 1\n*.waves = 3\np.k.fold.wave = 3"),
		"f:4: p.k.map.threads cannot be 100: want one of [64 128 256]":       Load("f", "gpugen tuning 1\n*.waves = 3\n[B]\n*.threads = 100"),
		"p.k.fold.waves cannot be 256: want 1 to 64":                         Set("p.*", 256),
		"no size is named q.*":      Set("q.*", 1),
		"no size is named p.k.tile": unknown,
		"cannot be 0":               outside,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	expect(t, t.Context(), "A", 2, 128)
}

func TestABadFileInTheEnvironmentFailsEveryCall(t *testing.T) {
	start(t, "gpugen tuning 1\np.k.tile = 1\n")
	for range 2 {
		if _, err := Current(); err == nil || !strings.Contains(err.Error(), "env.tuning:2: no size is named p.k.tile") {
			t.Errorf("got %v", err)
		}
	}
	t.Setenv(FileVariable, filepath.Join(t.TempDir(), "absent"))
	if _, err := Current(); err == nil || !strings.Contains(err.Error(), FileVariable) {
		t.Errorf("got %v", err)
	}
}

func TestAReportHasEachUseOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "report")
	t.Setenv(ReportVariable, path)
	uses := []Use{{"A", testSizes[0], 3}, {"B", testSizes[0], 2}}
	for _, use := range slices.Repeat(uses, 2) {
		must(t, Report(use))
	}
	text, err := os.ReadFile(path)
	must(t, err)
	if got, err := ParseReport(string(text)); err != nil || !reflect.DeepEqual(got, Reported{testSizes, uses}) {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := ParseReport(`{"Version": 2}`); err == nil || !strings.Contains(err.Error(), "version 2") {
		t.Errorf("got %v", err)
	}
}
