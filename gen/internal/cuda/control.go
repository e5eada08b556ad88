package cuda

import (
	"fmt"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

func (f *function) control(in *ir.Instr) {
	switch in.Op {
	case ir.If:
		condition := f.value(in.Args[0])
		if in.Blocks[0].Last().Op == ir.Fault {
			condition = "__builtin_expect(" + condition + ", false)"
		}
		f.locate(f.out, in.Pos)
		f.nested(in, "if ("+condition+")")
	case ir.Scope:
		for _, variable := range carried(in) {
			f.out.line("%s %s;", variable.cType, variable.name)
		}
		f.nested(in, "")
		f.out.line("%s:;", f.label(in))
	case ir.Loop:
		first := f.values(in.Args)
		for i, variable := range carried(in) {
			f.out.line("%s %s = %s;", variable.cType, variable.name, first[i])
		}
		f.loop(in)
	case ir.Exit, ir.Continue:
		f.jump(in)
	case ir.Yield:
		if f.yield != nil {
			f.statement(in, "return %s;", f.yield(f.values(in.Args)))
		}
	case ir.Fault:
		f.statement(in, "faults.report(%s);", list(append([]string{fmt.Sprint(f.sites[in])}, f.values(in.Args)...)))
		f.abandon()
	}
}

func (f *function) abandon() {
	if f.abandoned == "" {
		f.out.line("return;")
	} else {
		f.out.line("return %s;", f.abandoned)
	}
}

func (f *function) nested(in *ir.Instr, head string) {
	if f.row != nil {
		defer f.scopeRow()()
	}
	f.out.open(head)
	f.instrs(in.Blocks[0].Instrs)
	f.out.close("")
}

func carried(in *ir.Instr) []variable {
	var all []variable
	for _, v := range in.Carried() {
		all = append(all, variables(v)...)
	}
	return all
}

func (f *function) label(target *ir.Instr) string {
	if f.labels[target] == 0 {
		f.lastLabel++
		f.labels[target] = f.lastLabel
	}
	if target.Op == ir.Loop {
		return fmt.Sprint("again", f.labels[target])
	}
	return fmt.Sprint("done", f.labels[target])
}

func (f *function) jump(in *ir.Instr) {
	targets, values := carried(in.Target), f.values(in.Args)
	// A loop's variables change at once: one may be the next value of another.
	for i, target := range targets {
		if slices.ContainsFunc(targets[:i], func(earlier variable) bool { return earlier.name == values[i] }) {
			f.out.line("%s const next%d = %s;", target.cType, i, values[i])
			values[i] = fmt.Sprint("next", i)
		}
	}
	for i, target := range targets {
		if target.name != values[i] {
			f.out.line("%s = %s;", target.name, values[i])
		}
	}
	f.statement(in, "goto %s;", f.label(in.Target))
}
