package gocode

import (
	"slices"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/gpugen/gpugen/analysis"
)

// dispatcher is the body that the wrappers share. It runs the user's own function if no compiled one applies.
func (k *kernel) dispatcher(hasLoops bool) jen.Code {
	f := k.newFunction()
	on := func(device string) jen.Code {
		return jen.Case(f.call(device)).Block(f.own(device).Call(f.c(), jen.Id(f.scalarsName)))
	}
	cases := []jen.Code{on("GPU")}
	if hasLoops {
		cases = append(cases, on("CPU"))
	}
	return f.signature("Run").Block(jen.Switch().Block(append(cases, jen.Default().Block(f.plainGo()...))...))
}

func (f *function) plainGo() []jen.Code {
	var args, names []jen.Code
	arrays := 0
	for i, p := range f.params {
		if p.rank == 0 {
			args = append(args, f.scalarParameter(i))
			continue
		}
		args = append(args, p.instance(abi("Pull")).Call(f.c(), jen.Lit(arrays)))
		arrays++
	}
	statements, results := []jen.Code{f.call("WatchPlainGo")}, []jen.Code{f.qualified(f.Func).Call(args...)}
	if len(f.results) > 1 {
		for i := range f.results {
			names = append(names, jen.Id(f.reserve("r"+strconv.Itoa(i))))
		}
		statements, results = append(statements, jen.List(names...).Op(":=").Add(results[0])), slices.Clone(names)
	}
	for i, r := range f.results {
		if r.push {
			results[i] = jen.Qual(analysis.ArrPath, "Force").Call(results[i])
		}
		statements = append(statements, abi(byRank(r, "ReturnValue", "ReturnPull", "ReturnPull")).Call(f.c(), jen.Lit(i), results[i]))
	}
	return statements
}
