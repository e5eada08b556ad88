package cuda

import (
	"fmt"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
	"github.com/gpugen/gpugen/gen/internal/schedule"
)

// A functor is the C++ struct that carries one launch to its skeleton. Its methods are emitted first.
// They note the values that they use, and the constructor then provides just those.
type functor struct {
	*emitter
	launch   *ir.Instr
	name     string
	schedule *schedule.Launch

	// inputs come from host code, and members from the Setup region or the invariants.
	inputs, members   orderedSet
	divisors, lengths orderedSet
	coordinates       coordinates
	structs           []record
	flags             []string
	numbers           map[*ir.Value]int
	labels            map[*ir.Instr]string
	lastLabel         int
	rowStreams        schedule.RowStreams
	// base is the struct that the functor inherits from, if any.
	base           string
	types, methods writer
	// nested defines the structs that the functor only declares, since they inherit from it.
	nested string
	words  []Word
	// readsTable says that the functor needs a global of its kernel.
	readsTable bool
}

// A record is a struct of a functor, whose fields are m0, m1 and so on.
type record struct {
	kinds   []ir.Kind
	aliases []string
}

type orderedSet struct {
	values []*ir.Value
	has    map[*ir.Value]bool
}

func (s *orderedSet) add(v *ir.Value) {
	if s.has == nil {
		s.has = map[*ir.Value]bool{}
	}
	if !s.has[v] {
		s.has[v], s.values = true, append(s.values, v)
	}
}

func newFunctor(e *emitter, launch *ir.Instr, name string, s *schedule.Launch) *functor {
	p := &functor{emitter: e, launch: launch, name: name, schedule: s, numbers: map[*ir.Value]int{}, labels: map[*ir.Instr]string{}}
	p.types.depth, p.methods.depth = 1, 1
	if s.TilesBetweenPolls > 0 {
		p.types.line("static constexpr u32 tiles_between_polls = %d;", s.TilesBetweenPolls)
	}
	return p
}

func (p *functor) fromHost(v *ir.Value) bool { return p.schedule.FromHost(v) }

func (p *functor) fromConstructor(v *ir.Value) bool {
	home := v.Home()
	return home != nil && (home == p.schedule.Invariants.Current() || home.Role == ir.Setup)
}

func (p *functor) recordOf(kinds []ir.Kind) int {
	at := slices.IndexFunc(p.structs, func(known record) bool { return slices.Equal(known.kinds, kinds) })
	if at < 0 {
		at, p.structs = len(p.structs), append(p.structs, record{kinds: kinds})
	}
	return at
}

// structOf names the record whose fields have these kinds.
func (p *functor) structOf(kinds []ir.Kind) string { return fmt.Sprint("T", p.recordOf(kinds)) }

func (p *functor) alias(name string, kinds []ir.Kind) {
	at := p.recordOf(kinds)
	p.structs[at].aliases = append(p.structs[at].aliases, name)
}

// declareTypes writes the records, and then the other types and the constants.
func (p *functor) declareTypes(w *writer) {
	for i, r := range p.structs {
		fields := ""
		for m, kind := range r.kinds {
			fields += fmt.Sprintf(" %v m%d;", kind, m)
		}
		if r.aliases == nil {
			w.line("struct T%d {%s };", i, fields)
		} else {
			w.line("typedef struct T%d {%s } %s;", i, fields, list(r.aliases))
		}
	}
	w.splice(&p.types)
	if p.flags != nil {
		w.line("static constexpr bool %s;", list(p.flags))
	}
}

// flag declares a constant for the skeleton to test.
func (p *functor) flag(name string, value bool) {
	p.flags = append(p.flags, fmt.Sprintf("%s = %t", name, value))
}

func (p *functor) wordCount() int { return p.faultWords() + len(p.words) }

func (k *Kernel) faultWords() int {
	if len(k.Faults) > 0 || k.Polls || k.Loops.Guesses {
		return 2
	}
	return 0
}

// word returns the parameter that holds a part of v.
func (p *functor) word(v *ir.Value, part Part) string {
	at := slices.Index(p.words, Word{v, part})
	if at < 0 {
		at, p.words = len(p.words), append(p.words, Word{v, part})
	}
	return fmt.Sprint("w", p.faultWords()+at)
}

// declaration returns the finished struct.
func (p *functor) declaration() string {
	setup := p.setup()
	var members, decoding, kept []string
	member := func(cType, name, value string) {
		members, decoding = append(members, cType+" "+name+";"), append(decoding, name+" = "+value+";")
	}
	if p.faultWords() > 0 {
		p.need("fault.cuh")
		member(map[bool]string{false: "Faults", true: "PatchFaults"}[p.coordinates.inPatches], "faults", "{w0, w1}")
	}
	if p.schedule.Polls {
		p.need("give_up.cuh")
		member("Poller", "poller", "{faults, "+p.word(nil, CancelFlag)+"}")
	}
	for _, v := range p.inputs.values {
		for i, variable := range p.variables(v) {
			member(variable.cType, variable.name, p.decode(v, i))
		}
	}
	for _, v := range p.divisors.values {
		member("Divisor", p.divisorName(v), fmt.Sprintf("{%s, %s, u32(%s)}", p.word(v, Bits), p.word(v, Reciprocal), p.word(v, Shift)))
	}
	for _, v := range p.lengths.values {
		member("u64", p.lengthName(v), p.word(v, Length))
	}
	for _, v := range p.members.values {
		for i, variable := range p.variables(v) {
			members = append(members, variable.cType+" "+variable.name+";")
			kept = append(kept, fmt.Sprintf("this->%s = %s;", variable.name, setup.parts(v)[i]))
		}
	}

	var w writer
	if p.base != "" {
		w.open("struct %s : %s", p.name, p.base)
	} else {
		w.open("struct %s", p.name)
	}
	p.declareTypes(&w)
	w.fill(append(members, p.coordinateMembers()...))
	w.open("GG_INLINE %s(%s)", p.name, typed("u64", numbered("w", p.wordCount())))
	w.fill(decoding)
	w.splice(setup.out)
	w.fill(kept)
	w.close("")
	w.splice(&p.methods)
	w.close(";")
	return w.String()
}

// setup emits the Setup region and the invariants that the methods use.
func (p *functor) setup() *function {
	f := p.newFunction(&writer{depth: 2})
	f.constructs = true
	if setup := p.launch.Region(ir.Setup); setup != nil {
		f.instrs(setup.Instrs[:len(setup.Instrs)-1])
	}
	f.compute(p.schedule.Invariants, p.members.values...)
	return f
}

func (p *functor) decode(v *ir.Value, plane int) string {
	float := func(kind ir.Kind, part Part) string {
		return fmt.Sprintf("bit_cast<%v>(u%d(%s))", kind, kind.Bits(), p.word(v, part))
	}
	switch {
	case v.Kind == ir.Array && len(v.Fields) == 1:
		p.need("memory.cuh")
		return fmt.Sprintf("global<%v>(%s)", v.Fields[0], p.word(v, Pointer))
	case v.Kind == ir.Array:
		p.need("memory.cuh")
		return fmt.Sprintf("global<%v>(%s + %s * %d) + %s", v.Fields[plane], p.word(v, Base), p.word(v, Stride), ir.PackedSize(v.Fields[:plane]), p.word(v, Offset))
	case v.Kind.IsComplex():
		return fmt.Sprintf("{%s, %s}", float(v.Kind.Part(), RealBits), float(v.Kind.Part(), ImagBits))
	case v.Kind.IsFloat():
		return float(v.Kind, Bits)
	}
	return fmt.Sprintf("%v(%s)", v.Kind, p.word(v, Bits))
}

// number counts values in the order of their first mention. So launches that do the same have the same text,
// and a change to one leaves the others as they were.
func (p *functor) number(v *ir.Value) int {
	if p.numbers[v] == 0 {
		p.numbers[v] = len(p.numbers) + 1
	}
	return p.numbers[v]
}

// A variable is a C++ variable that holds a scalar, or one plane of an array.
type variable struct{ cType, name string }

func (p *functor) variables(v *ir.Value) []variable {
	if v.Kind != ir.Array {
		return []variable{{v.Kind.String(), fmt.Sprint("v", p.number(v))}}
	}
	planes := make([]variable, len(v.Fields))
	for i, field := range v.Fields {
		planes[i] = variable{field.String() + "*", fmt.Sprintf("a%d_%d", p.number(v), i)}
	}
	return planes
}

func (p *functor) lengthName(v *ir.Value) string { return fmt.Sprint("length", p.number(v)) }
