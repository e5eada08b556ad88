package ir

import (
	"iter"
	"math"
	"reflect"
	"slices"

	"github.com/gpugen/gpugen/internal/intrinsic"
)

// Intrinsic returns the function that a Call calls, or nil for any other instruction.
func (in *Instr) Intrinsic() *intrinsic.Func {
	if in.Op != Call {
		return nil
	}
	return intrinsic.Lookup(in.Text)
}

var kindOfGo = map[reflect.Kind]Kind{
	reflect.Bool: Bool, reflect.Int: I64, reflect.Float32: F32, reflect.Float64: F64,
	reflect.Uint8: U8, reflect.Uint16: U16, reflect.Uint32: U32, reflect.Uint64: U64,
}

func callTypes(in *Instr) bool {
	f := in.Intrinsic()
	return f != nil && haveKinds(in.Args, f.Signature().Ins()) && haveKinds(in.Results, f.Signature().Outs())
}

func haveKinds(values []*Value, types iter.Seq[reflect.Type]) bool {
	return slices.EqualFunc(values, slices.Collect(types), func(v *Value, t reflect.Type) bool { return v.Kind == kindOfGo[t.Kind()] })
}

// evaluateCall computes an intrinsic of constants, or returns nil. Generated files must be the same on every
// machine, so it leaves to run time what is only approximate, and the bits of a NaN, which constants do not keep.
func (k *Kernel) evaluateCall(name string, args []*Value) *Value {
	f := intrinsic.Lookup(name)
	if f.Accuracy != intrinsic.Exact || f.Signature().NumOut() != 1 || slices.ContainsFunc(args, func(v *Value) bool { return !v.IsConst() || v.isNaN() }) {
		return nil
	}
	var words []uint64
	for _, arg := range args {
		words = append(words, arg.bits[0])
	}
	kind, word := kindOfGo[f.Signature().Out(0).Kind()], f.Evaluate(words...)[0]
	if !kind.IsFloat() {
		return k.constant(kind, [2]uint64{word})
	}
	if result := k.Float(kind, math.Float64frombits(word)); len(args) == 0 || !result.isNaN() {
		return result
	}
	return nil
}

func (v *Value) isNaN() bool { return v.Kind.IsFloat() && math.IsNaN(v.Float()) }
