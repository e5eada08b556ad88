package array

import (
	"fmt"
	"go/token"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// A Decision says what became of a lazy array that is read more than once.
type Decision struct {
	Pos  token.Pos
	Text string
	// Wasteful is set if the array is computed again and again because it is too large to store.
	Wasteful bool
}

// Resolve stores or inlines each lazy array, so that the kernel does at most a constant times the
// work of computing every array once. The exception is an array far larger than the kernel's others.
//
// Where only the arguments tell whether an array is that large, or whether its readers want more
// elements than it has, the kernel gets two versions and the host picks one.
func Resolve(k *ir.Kernel) []Decision {
	if ir.Prune(k.Body); len(delaysIn(k)) == 0 {
		return nil
	}
	inlineSoleReads(k)
	lazy := k.Body
	ample := plan(k, storeDoubtful)
	if ample.doubts == nil {
		return ample.decisions
	}
	ampleBody := k.Body
	k.Body = lazy
	if slices.ContainsFunc(ample.doubts, func(d doubt) bool { return d.elements != nil }) {
		plan(k, storeModest)
	} else {
		plan(k, inlineDoubtful)
	}
	frugalBody := k.Body
	k.Body = &ir.Region{Role: ir.Body}
	for _, param := range lazy.Params {
		ir.AddParam(k.Body, param)
	}
	b := ir.NewBuilder(k, k.Body)
	version := func(body *ir.Region) func() []*ir.Value {
		return func() []*ir.Value { return ir.NewCopier(b).Inline(body, lazy.Params...) }
	}
	if b.Choose(ample.pays(b, lazy), version(ampleBody), version(frugalBody)); !b.Ended() {
		b.Effect(ir.Yield, ir.Attrs{})
	}
	return ample.decisions
}

func delaysIn(k *ir.Kernel) (delays []*ir.Instr) {
	for _, region := range k.Body.HostRegions() {
		for _, in := range region.Instrs {
			if in.Op == ir.Delay {
				delays = append(delays, in)
			}
		}
	}
	// Values are numbered as they are made, so this puts every array after those that it reads.
	slices.SortFunc(delays, func(a, b *ir.Instr) int { return a.Results[0].ID - b.Results[0].ID })
	return delays
}

// inlineSoleReads joins each chain of maps into one lazy array, so that it is the end of the chain that may be stored.
func inlineSoleReads(k *ir.Kernel) {
	users := k.Body.Users()
	ir.Rebuild(k, func(c *ir.Copier, in *ir.Instr) bool {
		if in.Op != ir.Read || len(users[in.Args[0]]) != 1 {
			return false
		}
		producer, consumer := in.Args[0].Def, in.Parent.Parent
		for consumer.Op == ir.If || consumer.Op == ir.Scope {
			consumer = consumer.Parent.Parent
		}
		if consumer.Op != ir.Delay || consumer.Parent != producer.Parent || !slices.Equal(in.Args[1:], consumer.Regions[0].Params) ||
			holdsLoop(producer) && ir.PackedSize(consumer.Results[0].Fields) > ir.PackedSize(in.Args[0].Fields) {
			return false
		}
		c.Bind(in.Results, c.Inline(producer.Regions[0], c.Values(in.Args[1:])...))
		return true
	})
	ir.Prune(k.Body)
}

// A planner decides the lazy arrays from the last to the first. It inlines each that it does not
// store, so when it comes to an array, every read of it stands where it will run.
type planner struct {
	*ir.Kernel
	policy    policy
	doubts    []doubt
	decisions []Decision
}

// A policy says what to do with an array that is in doubt.
type policy int

const (
	storeDoubtful policy = iota
	// storeModest is for the version that runs when some array is too large. The others may still need storing.
	storeModest
	inlineDoubtful
)

// A doubt is an array that is worth storing only for some arguments.
type doubt struct {
	// elements is the size of the array. It is nil if that is surely modest.
	elements *ir.Value
	// pays says whether storing saves work.
	pays *ir.Value
}

// plan leaves k with a new body that has no lazy array. The old body stays as it is.
func plan(k *ir.Kernel, policy policy) *planner {
	p := &planner{Kernel: k, policy: policy}
	ir.Rebuild(k, nil)
	for _, delay := range slices.Backward(delaysIn(k)) {
		var reads []*ir.Instr
		for in := range delay.Parent.All() {
			if in.Op == ir.Read && in.Args[0] == delay.Results[0] {
				reads = append(reads, in)
			}
		}
		if !p.stores(delay, reads) {
			p.inline(delay, reads)
		}
	}
	storeAll(k)
	slices.Reverse(p.decisions)
	return p
}

const (
	// storeCost is about what it costs to write an element to memory and read it back, in instructions.
	storeCost = 96
	// cachedCost is what it costs to load an element that many threads read.
	cachedCost = 14
	// Past these sizes of repeated code, an array is stored if it is modest, and in any case.
	largeCode, hugeCode = 600, 5000
)

func (p *planner) stores(delay *ir.Instr, reads []*ir.Instr) bool {
	element, b := delay.Regions[0], p.Scratch()
	d, size := demandOf(b, delay, reads), footprintOf(delay)
	say := func(stored bool, format string, operands ...any) bool {
		p.decisions = append(p.decisions, Decision{Pos: delay.Pos, Text: fmt.Sprintf(format, operands...)})
		return stored
	}
	repeatedCode := len(slices.Collect(element.All())) * (d.copies - 1)
	wanted := savesWork(delay, d)
	switch {
	case d.copies == 0:
		return false
	case size != allPairs && sortsLongRows(element) && slices.ContainsFunc(reads, isInOneThread):
		return say(true, "this array is stored, so that one launch can sort for all its elements")
	case repeatedCode > hugeCode || repeatedCode > largeCode && size == modest:
		return say(true, "this array is stored, since its code would be repeated in %d places", d.copies)
	case !wanted && !(d.gathered && holdsLoop(delay)):
		return (d.times > 1 || d.isUnbounded()) && say(false, "each element of this array is computed %s, which is cheaper than storing it", d)
	case size == allPairs:
		say(false, "each element of this array is computed %s, since all pairs are too many to store", d)
		p.decisions[len(p.decisions)-1].Wasteful = d.isUnbounded()
		return false
	}

	elements := Product(b, delay.Args)
	doubt := doubt{pays: b.Boolean(true)}
	if !wanted && d.total != nil {
		switch have, want := monomialOf(elements), monomialOf(d.total); {
		case want.isWithin(have):
			return false
		case have.isWithin(want):
			// Storing computes no more elements than are read.
		default:
			if pays := b.Binary(ir.Lt, elements, b.Binary(ir.Div, d.total, b.Int(2))); p.atEntry(p.Scratch(), pays) != nil {
				doubt.pays = pays
			}
		}
	}
	if size == uncertain {
		doubt.elements = elements
	}
	switch {
	case doubt.pays == b.Boolean(false):
		return false
	case doubt.elements != nil && p.atEntry(p.Scratch(), elements) == nil:
		// Only a loop in the element can raise the kernel's order, and only if it is read without bound.
		if !holdsLoop(delay) || !d.isUnbounded() {
			return say(false, "each element of this array is computed %s, since its size is not known in time", d)
		}
	case doubt.elements != nil || !doubt.pays.IsConst():
		p.doubts = append(p.doubts, doubt)
		return say(p.policy == storeDoubtful || p.policy == storeModest && doubt.elements == nil, "this array is stored if that saves work and it is not far larger than the others; if not, each element is computed %s", d)
	}
	return say(true, "this array is stored, since each element would be computed %s", d)
}

// savesWork reports whether storing an array is faster than computing it at each read, whatever the arguments.
func savesWork(delay *ir.Instr, d demand) bool {
	element := delay.Regions[0]
	cost, repeats := ir.Cost(element.All()), d.times-1
	if d.isUnbounded() {
		repeats = max(repeats, 1)
	}
	switch faults := ir.CanFault(element.All()); {
	case holdsLoop(delay):
		return repeats > 0
	case d.broadcast && !faults && !widens(element):
		return cost > cachedCost
	case faults && !d.isUnbounded():
		// Its readers would have to check for faults too.
		return false
	}
	return cost*repeats > storeCost
}

// widens reports whether an element takes more bytes than the memory that it is computed from, as a converted weight does.
func widens(element *ir.Region) bool {
	loaded := 0
	for in := range element.All() {
		if in.Op == ir.Load {
			loaded += ir.PackedSize(in.Args[0].Fields)
		}
	}
	return 0 < loaded && loaded < ir.PackedSize(element.Gives)
}

func (d demand) String() string {
	if d.isUnbounded() || d.gathered {
		return "at each of many reads"
	}
	return fmt.Sprintf("%d times", d.times)
}

// inline puts the array's element function in place of each read.
func (p *planner) inline(delay *ir.Instr, reads []*ir.Instr) {
	done := map[*ir.Region]bool{}
	for _, read := range reads {
		function := read.Parent
		for isInFunction(function.Parent) || !function.Parent.Op.HasFunctions() {
			function = function.Parent.Parent
		}
		if done[function] {
			continue
		}
		done[function] = true
		c := ir.NewCopier(p.Scratch())
		c.Intercept = func(in *ir.Instr) bool {
			if in.Op != ir.Read || in.Args[0] != delay.Results[0] {
				return false
			}
			c.Bind(in.Results, c.Inline(delay.Regions[0], c.Values(in.Args[1:])...))
			return true
		}
		c.Pos = function.Parent.Pos
		copied := c.CopyFunction(function)
		ir.Prune(copied)
		function.Parent.SetRegion(copied)
	}
	delay.Remove()
}

// atEntry computes v from the kernel's parameters alone, or returns nil.
func (p *planner) atEntry(b *ir.Builder, v *ir.Value) *ir.Value {
	return ir.Hoist(b, v, func(v *ir.Value) bool { return slices.Contains(p.Body.Params, v) })
}

// pays returns the condition under which the doubtful arrays are stored: each fits, and one at least saves work.
func (p *planner) pays(b *ir.Builder, lazy *ir.Region) *ir.Value {
	largest := b.Int(0)
	for _, shape := range existing(lazy) {
		if elements := p.atEntry(b, Product(p.Scratch(), shape)); elements != nil {
			largest = b.Binary(ir.Max, largest, elements)
		}
	}
	fit, pays := b.Boolean(true), b.Boolean(false)
	for _, d := range p.doubts {
		pays = b.Binary(ir.Or, pays, p.atEntry(b, d.pays))
		if d.elements != nil {
			room := Room(b, largest)
			fit = b.Binary(ir.And, fit, b.Binary(ir.Le, p.atEntry(b, d.elements), room))
		}
	}
	return b.Binary(ir.And, fit, pays)
}
