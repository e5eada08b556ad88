package gocode

import (
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/gpugen/gpugen/analysis"
)

// dispatcher is the body that the wrappers share. It runs the user's own function if no compiled one applies.
func (k *kernel) dispatcher(hasLoops bool) jen.Code {
	f := k.newFunction()
	var args, results, returns []jen.Code
	arrays := 0
	for i, p := range k.params {
		if p.rank == 0 {
			args = append(args, jen.Id(f.parameter(i)))
			continue
		}
		args = append(args, p.instance(abi("Pull")).Call(f.c(), jen.Lit(arrays)))
		arrays++
	}
	for i, r := range k.results {
		name, function := jen.Id(k.local("r"+strconv.Itoa(i))), byRank(r, "ReturnValue", "ReturnPull", "ReturnPull")
		results = append(results, name)
		if r.push {
			name = jen.Qual(analysis.ArrPath, "Force").Call(name)
		}
		if k.sized[i] && r.rank > 0 {
			function += "Sized"
		}
		returns = append(returns, abi(function).Call(f.c(), jen.Lit(i), name))
	}
	reference := append([]jen.Code{f.call("WatchPlainGo"), jen.List(results...).Op(":=").Add(k.qualified(k.Func)).Call(args...)}, returns...)
	cases := []jen.Code{jen.Case(jen.Op("!").Add(f.call("Reference"))).Block(f.forward("GPU"))}
	if hasLoops {
		cases = append(cases, jen.Case(f.call("CPU")).Block(f.forward("CPU")))
	}
	return f.signature("Run").Block(jen.Defer().Add(f.call("Recover")), jen.Switch().Block(append(cases, jen.Default().Block(reference...))...))
}
