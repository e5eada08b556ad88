package old

import (
	_ "embed"
	"slices"
	"strings"
	"testing"

	"github.com/gpugen/gpugen/internal/tuning"
	"github.com/gpugen/gpugen/rt"
)

// file names every size that the first release gave these kernels: at its least value for one GPU,
// at its greatest for another, and at a middle choice for a third.
//
//go:embed gpugen.tuning
var file string

func TestTheFileLoadsAndApplies(t *testing.T) {
	t.Cleanup(rt.ResetTuning)
	if err := rt.LoadTuning("gpugen.tuning", file); err != nil {
		t.Fatalf("a name or value of the first release must be migrated or skipped: %v", err)
	}
	current, err := tuning.Current()
	if err != nil {
		t.Fatal(err)
	}
	settings, err := tuning.Parse("gpugen.tuning", file)
	if err != nil || len(settings) != strings.Count(file, "=") {
		t.Fatalf("read %d settings, with error %v", len(settings), err)
	}
	sizes := rt.Sizes()
	for _, s := range settings {
		values, err := current.Resolve(s.Model, sizes)
		if err != nil {
			t.Fatal(err)
		}
		if i := slices.IndexFunc(sizes, func(size rt.Size) bool { return size.Name == s.Name }); i >= 0 && values[i] != s.Value {
			t.Errorf("on %s, %s is %d, and the file says %d", s.Model, s.Name, values[i], s.Value)
		}
	}
}

func TestOtherNamesAreStillErrors(t *testing.T) {
	t.Cleanup(rt.ResetTuning)
	for _, name := range []string{"old.double.map.thread", "old.absent.map.threads", "absent.double.map.threads"} {
		if err := rt.LoadTuning("gpugen.tuning", file+name+" = 128\n"); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestDocumentedSizesKeepTheirNames(t *testing.T) {
	for operation, names := range map[string]string{
		"nest*":   "thread_length thread_rows warp_length block_length tile_rows tile_length spare_elements",
		"map":     "threads",
		"pieces":  "blocks",
		"fold":    "one_block waves team_row lane_items columns",
		"scan":    "items ahead",
		"filter":  "items ahead",
		"permute": "table_bytes windows reuse copies",
		"stencil": "lanes packed_width",
		"mirror":  "piece", // these two are kernels with an arr.Tunable
		"scaled":  "passes",
	} {
		for name := range strings.FieldsSeq(names) {
			pattern := "*." + operation + "." + name
			if !slices.ContainsFunc(rt.Sizes(), func(s rt.Size) bool { return tuning.Match(pattern, s.Name) }) {
				t.Errorf("no size is named %s", pattern)
			}
		}
	}
}
