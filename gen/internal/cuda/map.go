package cuda

import (
	"strings"

	"github.com/gpugen/gpugen/gen/internal/ir"
	"github.com/gpugen/gpugen/gen/internal/skeleton"
)

func (p *functor) mapping(spec skeleton.Spec) (skeleton.Plan, error) {
	spec.Reads, spec.Writes = p.plainSource(), p.sink()
	spec.WantsRegisters, spec.VectorsByRow = p.schedule.HasVectorLoop() || p.schedule.RejoinsInLoop(), len(p.rowStreams) > 0
	plan, fits := skeleton.MapPatches(spec)
	c := &p.coordinates
	if c.inPatches = fits && c.forEachElement && len(c.lineLengths.values) == 1 && p.schedule.SuitsPatches(); !c.inPatches {
		return skeleton.Map(spec)
	}
	if conditions, code, _ := p.schedule.ChecksAhead(); conditions != nil {
		p.method("GG_INLINE bool would_fault(i64 k)", func(f *function) {
			f.bound[p.launch.Region(ir.Source).Params[0]] = []string{"k"}
			f.instrs(code)
			var terms []string
			for _, condition := range conditions {
				terms = append(terms, f.term(condition).operand(primary))
			}
			f.out.line("return %s;", strings.Join(terms, " | "))
		})
	}
	return plan, nil
}
