package gen

import (
	"fmt"
	"testing"

	"github.com/gpugen/gpugen/internal/bundle"
	"github.com/gpugen/gpugen/internal/sm"
)

func TestOnlyTensorCoresAddToTheDefaultArchitectures(t *testing.T) {
	plain, tensor := &compiledKernel{}, &compiledKernel{usesTensorCores: true}
	for _, test := range []struct {
		flag []int
		old  []sm.Arch
		want string
	}{
		{nil, nil, "[75 90] [75 80 90 90a]"},
		{nil, []sm.Arch{75, 90, 75, 80, 90, sm.Hopper}, "[75 90] [75 80 90 90a]"},
		{nil, []sm.Arch{80, 75}, "[75 80] [75 80]"},
		{[]int{120, Architecture90a, 90}, []sm.Arch{75}, "[90 90a 120] [90 90a 120]"},
	} {
		j := &job{config: Config{Architectures: test.flag}, units: []*unit{{}}}
		for _, arch := range test.old {
			j.units[0].old = append(j.units[0].old, bundle.Image{Arch: arch})
		}
		if j.adoptArchitectures(); fmt.Sprint(j.architectures(plain), j.architectures(tensor)) != test.want {
			t.Errorf("%+v: got %v and %v", test, j.architectures(plain), j.architectures(tensor))
		}
	}
}
