package cuda

import (
	"fmt"
	"math"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// coordinates records how a map takes its index apart, which gg::map can then do in 32 bits, and once for a vector.
type coordinates struct {
	// extents holds every divisor, and lineLengths those of the index itself.
	extents, lineLengths orderedSet
	// forEachElement is set if code other than the streams' addresses uses the line, so that a vector's elements have work to share.
	forEachElement bool
	// inPatches is set if the skeleton is gg::map_patches.
	inPatches bool
}

// indexDivision divides a number that is not negative by one that is positive.
func (f *function) indexDivision(in *ir.Instr) expression {
	dividend, divisor := in.Args[0], in.Args[1]
	if launch := f.launch; launch.Op == ir.Fold && dividend == launch.Region(ir.Source).Params[0] && divisor == launch.Extents()[1] {
		// The skeleton knows the row.
		if in.Op == ir.Quot {
			return primaryOf(ir.I64, "own_row")
		}
		return binary(ir.I64, ir.Sub, f.termAs(ir.I64, dividend), primaryOf(ir.I64, "row_start"))
	}
	if f.fromHost(divisor) {
		return f.byReciprocal(in)
	}
	word := ir.U64
	if dividend.Range.High <= math.MaxUint32 && divisor.Range.High <= math.MaxUint32 {
		word = ir.U32
	}
	if f.speculates && !divisor.IsConst() {
		return binary(word, in.Op, f.termAs(word, dividend), primaryOf(word, fmt.Sprintf("greater<%v>(%s, 1)", word, f.termAs(word, divisor).text)))
	}
	return f.infix(word, in, word)
}

// byReciprocal divides by a value of the host.
func (f *function) byReciprocal(in *ir.Instr) expression {
	if f.schedule.IsCoordinate(in.Args[0]) {
		return f.coordinate(in)
	}
	method := map[ir.Op]string{ir.Quot: "quotient", ir.Mod: "remainder", ir.Div: "signed_quotient", ir.Rem: "signed_remainder"}[in.Op]
	if (in.Op == ir.Quot || in.Op == ir.Mod) && in.Args[0].Range.High <= math.MaxInt32 {
		method = "short_" + method
	}
	return primaryOf(ir.I64, fmt.Sprintf("%s.%s(%s)", f.divisor(in.Args[1]), method, f.values(in.Args[:1])[0]))
}

func (f *function) coordinate(in *ir.Instr) expression {
	dividend, extent := in.Args[0], in.Args[1]
	methods := map[ir.Op]string{ir.Quot: "outer", ir.Mod: "inner", ir.Div: "signed_outer", ir.Rem: "signed_inner"}
	if f.coordinates.extents.add(extent); dividend.Def == nil && (in.Op == ir.Quot || in.Op == ir.Mod) {
		methods = map[ir.Op]string{ir.Quot: "line", ir.Mod: "place"}
		f.coordinates.lineLengths.add(extent)
		f.coordinates.forEachElement = f.coordinates.forEachElement || !f.speculates
	}
	return primaryOf(ir.I64, fmt.Sprintf("coordinates.%s(%s, %s)", methods[in.Op], f.values(in.Args[:1])[0], f.divisor(extent)))
}

func (p *functor) divisor(v *ir.Value) string {
	p.need("divisor.cuh")
	p.divisors.add(v)
	return p.divisorName(v)
}

func (p *functor) divisorName(v *ir.Value) string { return fmt.Sprint("by", p.number(v)) }

// coordinateMembers returns what gg::map asks of a functor that has coordinates.
func (p *functor) coordinateMembers() []string {
	if len(p.coordinates.extents.values) == 0 {
		return nil
	}
	var narrow, whole []string
	for _, v := range p.coordinates.extents.values {
		narrow = append(narrow, p.divisorName(v)+".is_narrow()")
	}
	for _, v := range p.lengths.values {
		narrow = append(narrow, fmt.Sprintf("has_narrow_indices(%s)", p.lengthName(v)))
	}
	for _, v := range p.coordinates.lineLengths.values {
		whole = append(whole, p.divisorName(v)+".value % vector == 0")
	}
	if !p.coordinates.forEachElement {
		whole = []string{"false"}
	}
	lines := fmt.Sprintf("GG_INLINE bool shares_lines(u32 vector) const { return %s; }", all(whole))
	if p.coordinates.inPatches {
		lines = fmt.Sprintf("GG_INLINE const Divisor& line_length() const { return %s; }", p.divisorName(p.coordinates.lineLengths.values[0]))
	}
	return []string{"Coordinates coordinates;", fmt.Sprintf("GG_INLINE bool is_narrow() const { return %s; }", all(narrow)), lines}
}
