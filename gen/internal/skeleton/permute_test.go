package skeleton

import (
	"slices"
	"strings"
	"testing"
)

func TestPermuteMethod(t *testing.T) {
	field := func(size int, native string) Field { return Field{Size: size, Native: native} }
	pair := []Field{field(1, "add"), field(8, "max")}
	tests := []struct {
		name  string
		spec  Spec
		want  string
		facts []int
	}{
		{"histogram", Spec{Value: 8, Fields: []Field{field(8, "add")}, Counts: true}, "<gg::CountTable, false,", []int{4, 0, 0}},
		{"native fields", Spec{Value: 16, Fields: pair, Fieldwise: true}, "<gg::NativeTable, false,", []int{12, 0, 0}},
		{"fields that depend on each other", Spec{Value: 16, Fields: pair}, "<gg::GeneralTable, true,", []int{20, 1, 0}},
		{"one narrow field", Spec{Value: 2, Fields: []Field{field(2, "none")}}, "<gg::GeneralTable, false,", []int{8, 0, 0}},
		{"complex sum", Spec{Value: 16, Fields: []Field{field(16, "add")}}, "<gg::NativeTable, false,", []int{16, 0, 0}},
		{"complex product", Spec{Value: 16, Fields: []Field{field(16, "none")}}, "<gg::GeneralTable, true,", []int{20, 1, 0}},
		{"a sum that rounds", Spec{Value: 16, Fields: []Field{field(16, "add")}, Rounds: true}, "false,", []int{20, 0, 32}},
		{"scatter of one word", Spec{Value: 8, Fields: []Field{field(8, "none")}, Overwrite: true}, "gg::scatter<", nil},
		{"scatter that could tear", Spec{Value: 16, Fields: pair, Overwrite: true}, "gg::scatter_elected<", nil},
		{"no fields", Spec{Value: 1}, "gg::scatter<", nil},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			plan, err := Permute(test.spec)
			if err != nil {
				t.Fatal(err)
			}
			for _, entry := range plan.Entries {
				if !strings.Contains(entry.Func, test.want) {
					t.Errorf("entry %s lacks %s", entry.Func, test.want)
				}
			}
			if !slices.Equal(plan.Facts, test.facts) {
				t.Errorf("facts are %v, want %v", plan.Facts, test.facts)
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
