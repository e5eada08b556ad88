package skeleton

import (
	"slices"
	"strings"
	"testing"

	"github.com/gpugen/gpugen/rt/abi/plan"
)

func TestPermuteMethod(t *testing.T) {
	field := func(size int, native string) Field { return Field{Size: size, Native: native} }
	pair := []Field{field(1, "add"), field(8, "max")}
	tests := []struct {
		name    string
		spec    Spec
		want    string
		planner Planner
	}{
		{"histogram", Spec{Value: 8, Fields: []Field{field(8, "add")}, Counts: true}, "<gg::CountTable, false,", plan.Permute{CellBytes: 4}},
		{"native fields", Spec{Value: 16, Fields: pair, Fieldwise: true}, "<gg::NativeTable, false,", plan.Permute{CellBytes: 12}},
		{"fields that depend on each other", Spec{Value: 16, Fields: pair}, "<gg::GeneralTable, true,", plan.Permute{CellBytes: 20, Locked: true, NodeBytes: 32}},
		{"one narrow field", Spec{Value: 2, Fields: []Field{field(2, "none")}}, "<gg::GeneralTable, false,", plan.Permute{CellBytes: 8}},
		{"complex sum", Spec{Value: 16, Fields: []Field{field(16, "add")}}, "<gg::NativeTable, false,", plan.Permute{CellBytes: 16}},
		{"complex product", Spec{Value: 16, Fields: []Field{field(16, "none")}}, "<gg::GeneralTable, true,", plan.Permute{CellBytes: 20, Locked: true, NodeBytes: 32}},
		{"a kept field", Spec{Value: 16, Fields: []Field{field(8, "add"), {Size: 8, Native: "none", Kept: true}}, Fieldwise: true}, "<gg::NativeTable, false,", plan.Permute{CellBytes: 8}},
		{"a sum that rounds", Spec{Value: 16, Fields: []Field{field(16, "add")}, Rounds: true}, "false,", plan.Permute{CellBytes: 20, UpdateBytes: 32}},
		{"scatter of one word", Spec{Value: 8, Fields: []Field{field(8, "none")}, Overwrite: true}, "gg::scatter<", plan.Scatter{}},
		{"scatter that could tear", Spec{Value: 16, Fields: pair, Overwrite: true}, "gg::scatter_elected<", plan.ScatterElected{}},
		{"no fields", Spec{Value: 1}, "gg::scatter<", plan.Scatter{}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			p, err := Permute(test.spec)
			if err != nil {
				t.Fatal(err)
			}
			for _, entry := range p.Entries {
				if entry.Version != "drain" && !strings.Contains(entry.Func, test.want) {
					t.Errorf("entry %s lacks %s", entry.Func, test.want)
				}
			}
			if p.Planner != test.planner {
				t.Errorf("the planner is %+v, want %+v", p.Planner, test.planner)
			}
		})
	}
}

func TestPermuteRefusesHugeValue(t *testing.T) {
	_, err := Permute(Spec{Value: 16384, Fields: slices.Repeat([]Field{{Size: 8, Native: "none"}}, 2048)})
	const want = "a permute of 16384-byte elements needs 65584 bytes of shared memory, but 49152 are available"
	if err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
