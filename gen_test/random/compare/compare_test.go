package compare

import (
	"context"
	"errors"
	"math"
	"reflect"
	"testing"

	"github.com/gpugen/gpugen/rt"
	"github.com/gpugen/gpugen/rt/arr"
)

func TestVerdicts(t *testing.T) {
	fault := &rt.KernelError{Kernel: "k", Pos: "k.go:3"}
	for name, c := range map[string]struct {
		got, want         []float64
		err, referenceErr error
		required          bool
		kind              Kind
	}{
		"any NaN will do":        {got: []float64{math.NaN()}, want: []float64{math.Copysign(math.NaN(), -1)}},
		"the zeros differ":       {got: []float64{0}, want: []float64{math.Copysign(0, -1)}, kind: Differs},
		"one ulp differs":        {got: []float64{1}, want: []float64{math.Nextafter(1, 2)}, kind: Differs},
		"lengths differ":         {got: []float64{1}, want: []float64{1, 2}, kind: Differs},
		"a new fault":            {err: fault, kind: AddedFault},
		"a missed fault":         {referenceErr: fault, required: true, kind: MissedFault},
		"a piece never run":      {referenceErr: fault},
		"a fault on both":        {err: fault, referenceErr: fault, required: true},
		"a fault without a line": {err: &rt.KernelError{Kernel: "k"}, referenceErr: fault, kind: BadFault},
		"another error":          {err: errors.New("lost"), referenceErr: fault, kind: Failed},
	} {
		k := Kernel{Name: "k", Twin: reflect.ValueOf(func() []any {
			if !c.required {
				arr.SeqDistribute(1, func(int) arr.Push[arr.Thread, int] { panic("while measuring a piece") })
			}
			panic("out of range")
		})}
		k.Wrapper = reflect.ValueOf(func(context.Context) ([]float64, error) { return c.want, c.referenceErr })
		trial, err := k.trial(nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		var o Outcome
		k.Wrapper = reflect.ValueOf(func(context.Context) ([]float64, error) { return c.got, c.err })
		if k.check(t.Context(), nil, trial, &o); o.Kind != c.kind {
			t.Errorf("%s: got %q, want %q", name, o.Kind, c.kind)
		}
	}
}
