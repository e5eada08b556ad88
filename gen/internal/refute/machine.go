package refute

import (
	"maps"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// mostSteps bounds the instructions run for one law, so that a long or endless loop costs little.
const mostSteps = 50_000

// A machine runs scalar IR on constants, for one trial.
type machine struct {
	*sampler
	// folder does the arithmetic: a builder folds constants as Go computes them.
	folder *ir.Copier
	values map[*ir.Value]*ir.Value
	fuel   *int
	// sampling is set while memory may be read, and gives made-up values.
	sampling bool
	// largest is the greatest magnitude of any float that an operator took or computed.
	largest float64
}

func newMachine(s *sampler, fuel *int) *machine {
	return &machine{sampler: s, fuel: fuel, values: map[*ir.Value]*ir.Value{}, folder: ir.NewCopier(ir.NewKernel("", 0).Scratch())}
}

// sample returns what source might yield, or nil if one of its checks fails.
func (m *machine) sample(source *ir.Block) []*ir.Value {
	maps.DeleteFunc(m.values, func(v, _ *ir.Value) bool { return source.Contains(v.Home()) })
	for _, in := range source.Instrs {
		if in.Op == ir.If && in.Blocks[0].Last().Op == ir.Fault && m.value(in.Args[0]).True() {
			return nil
		}
	}
	return m.each(source.Yields())
}

func (m *machine) each(values []*ir.Value) []*ir.Value {
	constants := make([]*ir.Value, len(values))
	for i, v := range values {
		constants[i] = m.value(v)
	}
	return constants
}

// value returns v's constant. One that no run has set is computed from its definition, or made up.
func (m *machine) value(v *ir.Value) *ir.Value {
	if v.IsConst() {
		return v
	}
	if m.values[v] == nil && v.Def != nil && !v.Def.Escapes() {
		defer func(outer bool) { m.sampling = outer }(m.sampling)
		m.sampling = true
		m.run([]*ir.Instr{v.Def})
	}
	if m.values[v] == nil {
		m.values[v] = m.draw(m.folder.Kernel, v)
	}
	return m.values[v]
}

// apply calls a function block. It returns nil if an operand is nil, or if the block faults or cannot be run.
func (m *machine) apply(function *ir.Block, operands ...[]*ir.Value) []*ir.Value {
	if slices.ContainsFunc(operands, func(operand []*ir.Value) bool { return operand == nil }) {
		return nil
	}
	m.bind(function.Params, slices.Concat(operands...))
	if end := m.run(function.Instrs); end == nil || end.Op != ir.Yield {
		return nil
	}
	return m.each(function.Yields())
}

func (m *machine) bind(values, constants []*ir.Value) {
	for i, v := range values {
		if m.values[v] = constants[i]; !m.sampling {
			m.largest = max(m.largest, magnitude(constants[i]))
		}
	}
}

// run returns the instruction at which control leaves instrs: a terminator, or one that it cannot run.
func (m *machine) run(instrs []*ir.Instr) *ir.Instr {
	for _, in := range instrs {
		if end := m.step(in); end != nil {
			return end
		}
	}
	return nil
}

// step returns nil if control goes on to the next instruction.
func (m *machine) step(in *ir.Instr) *ir.Instr {
	if *m.fuel--; *m.fuel < 0 {
		return stuck
	}
	switch in.Op {
	case ir.If:
		if !m.value(in.Args[0]).True() {
			return nil
		}
		return m.run(in.Blocks[0].Instrs)
	case ir.Scope:
		end := m.run(in.Blocks[0].Instrs)
		if end.Target != in {
			return end
		}
		m.bind(in.Results, m.each(end.Args))
		return nil
	case ir.Loop:
		return m.loop(in)
	}
	return m.compute(in)
}

// stuck ends a run that needs more than the machine can do.
var stuck = &ir.Instr{Op: ir.Fault}

func (m *machine) loop(loop *ir.Instr) *ir.Instr {
	for end := loop; ; {
		if slices.ContainsFunc(end.Args, isArray) {
			return stuck
		}
		m.bind(loop.Carried(), m.each(end.Args))
		if end = m.run(loop.Blocks[0].Instrs); end.Target != loop {
			return end
		}
	}
}

func isArray(v *ir.Value) bool { return v.Kind == ir.Array }

func (m *machine) compute(in *ir.Instr) *ir.Instr {
	switch {
	case in.Op == ir.Load && m.sampling:
		for _, field := range in.Results {
			m.values[field] = m.draw(m.folder.Kernel, field)
		}
		return nil
	case slices.ContainsFunc(in.Args, isArray):
		return stuck
	case in.Op.IsTerminator():
		return in
	case !in.Op.IsScalar():
		return stuck
	}
	args := m.each(in.Args)
	m.folder.Bind(in.Args, args)
	m.folder.Instr(in)
	results := m.folder.Values(in.Results)
	if !results[0].IsConst() {
		if results = maths(m.folder.Kernel, in, args); results == nil {
			return stuck
		}
	}
	m.bind(in.Results, results)
	return nil
}
