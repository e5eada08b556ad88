package gocode

import (
	"github.com/dave/jennifer/jen"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// exclusive asks the runtime whether an array may be overwritten.
func (f *function) exclusive(in *ir.Instr) {
	method, identify := "Exclusive", f.value
	if _, onCPU := f.target.(loops); onCPU {
		method, identify = "ExclusiveSlice", func(array *ir.Value) *jen.Statement { return abi("Start").Call(f.value(array)) }
	}
	var arrays []jen.Code
	for _, array := range in.Args {
		arrays = append(arrays, identify(array))
	}
	f.define(in.Results[0], f.call(method, arrays...))
}
