package lower

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// A producer is the element function of one lazy array. As a form, its one part is the user's function.
type producer struct {
	anyForm
	path    callPath
	pos     token.Pos
	extent  *extent
	element types.Type
	// storable is set if the array is whole, and plain data. Tried is the reason for which storing it failed.
	storable bool
	tried    reason
	// doomed is set once this run has decided that the next one stores the array.
	doomed bool
	// copies counts how often the function was inlined, and reads how often it runs for each element.
	copies, reads int
}

// A reason is why a lazy array is better stored. A later one is the stronger.
type reason int

const (
	noReason reason = iota
	costlyElements
	largeCode
)

// producers finds the lazy arrays that are better stored.
type producers struct {
	reads   []read
	made    int
	extents *extent
}

type read struct {
	*producer
	weight int
}

func (l *lowerer) delay(shape, function *value, element types.Type) *value {
	if l.made++; l.place.level != ir.Grid {
		function = l.freeze(function)
	}
	p := &producer{path: l.path, pos: l.Pos, element: element}
	xs := l.pull(shape, l.node(p, nil, function), element)
	if l.place.level != ir.Grid || leafCount(element) > mostFields || !l.zero(element).isData() {
		return xs
	}
	if p.tried = l.decisions.store[p.path]; p.tried != noReason {
		if stored := l.storeUnasked(xs, p.tried); stored != nil {
			return stored
		}
	}
	p.storable, p.extent = true, l.noteExtent(xs.dims(), false)
	return xs
}

// storeUnasked stores xs, or returns nil. That evaluates every element, so it must not raise a fault that reading might not.
func (l *lowerer) storeUnasked(xs *value, why reason) (stored *value) {
	attempt[abandon](l, func() {
		source := l.source(xs, true)
		if failures := l.takeShapeChecks(source); !ir.CanFault(source.All()) {
			array := l.Tabulate(l.unlessAny(failures, l.size(xs.dims())), source.Gives, source)
			array.Def.Optional, stored = true, l.failingOnRead(failures, l.storedPull(array, xs.dims(), xs.element))
		} else if why == largeCode {
			stored = l.storeWithNotes(xs, source)
		}
		if stored == nil {
			l.raise(abandon{})
		}
	})
	return stored
}

// produce returns an element of a lazy array, computing it only if it is not in scope already.
func (l *lowerer) produce(p *producer, function, index *value) *value {
	if p.doomed {
		return l.assemble(p.element, l.Load(l.NoArray(l.fields(p.element)), index.leaves()[0]))
	}
	start := l.Effort(ir.Effort{})
	key, _ := l.keyOf(function, index)
	element, computed := l.once(key, func() *value { return l.call(function, index) })
	if computed && p.storable && l.place.level != ir.Grid {
		l.noteRead(p, index, l.Effort(start))
	}
	return element
}

func (l *lowerer) noteRead(p *producer, index *value, spent ir.Effort) {
	// Writing an element and reading it back costs about as much as this many instructions.
	const storeCost = 96
	// Past these sizes of repeated code, an array is stored if memory is known to allow it, and in any case.
	const large, huge = 600, 5000
	r := read{p, l.readWeight(index)}
	p.copies, p.reads, l.reads = p.copies+1, p.reads+r.weight, append(l.reads, r)
	repeated := spent.Instrs * (p.copies - 1)
	why := noReason
	switch {
	case repeated > huge || repeated > large && l.affordable(p.extent):
		why = largeCode
	case spent.Cost*(p.reads-1) > storeCost && l.affordable(p.extent):
		why = costlyElements
	}
	if why > p.tried {
		l.decisions.store[p.path], p.doomed, l.obsolete = max(why, l.decisions.store[p.path]), true, true
	}
}

func (l *lowerer) forgetReads(length int) {
	for _, r := range l.reads[length:] {
		r.copies, r.reads = r.copies-1, r.reads-r.weight
	}
	l.reads = l.reads[:length]
}

// readWeight estimates how many times a launch computes each element by reading at index.
func (l *lowerer) readWeight(index *value) int {
	const many = 8
	launch := l.place.launch
	switch {
	case launch.index == nil || !slices.ContainsFunc(index.leaves(), func(i *ir.Value) bool { return !i.IsConst() }):
		return 0
	case index.leaf != nil && (index.leaf.Is(ir.Mod) || index.leaf.Is(ir.Quot)) && index.leaf.Def.Args[0] == launch.index:
		return many
	case !ir.DependsOn(index.leaves(), launch.index):
		return many
	}
	return launch.rereads + 1
}

// madeAt returns where the user made the pull array xs if it is lazy, and else the current position.
func (l *lowerer) madeAt(xs *value) token.Pos {
	if p, lazy := xs.parts[elementPart].form.(*producer); lazy {
		return p.pos
	}
	return l.Pos
}
