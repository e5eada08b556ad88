// Package skeleton chooses, at generation time, the CUDA entry points that carry out a parallel operation.
//
// A skeleton has three parts that share a file name: the device code in templates, the choice of
// entry points here, and the run-time planner in package rt/abi/plan. A choice depends only on the [Spec],
// never on a device. Start reading at [Plan], and then [Map].
package skeleton

// Spec is what a skeleton may know about an operation. Sizes are in bytes.
type Spec struct {
	// Reads and Writes list the planes that the source streams and that the sink stores.
	Reads, Writes []int
	// Cached is what the source streams beside Reads for each element: planes that every row reads again.
	Cached int
	// Item is the C++ size of what the source yields, and Value of what the operator combines.
	Item, Value int
	// Fields lists the fields of Value.
	Fields []Field
	// Cost counts the instructions that one element takes; a loop counts as ir.LoopCost.
	Cost int
	// Commutes is set when the operator is proved to commute.
	Commutes bool
	// Rounds is set when the operator may round a float, so that long sequences of it lose accuracy.
	Rounds bool
	// Fieldwise is set when each field of the operator's result depends on that field alone.
	Fieldwise bool
	// Block is the block size that the user fixed, or 0.
	Block int

	// WantsRegisters is set when a thread runs an unrolled loop, whose iterations overlap only if it has registers to spare, or loops that would spill.
	WantsRegisters bool
	// VectorsByRow is set when vectors need rows of a whole number of them, which many shapes lack.
	VectorsByRow bool
	// OneRow is set when a fold or scan is known to have exactly one row.
	OneRow bool
	// Overwrite makes a permute a scatter.
	Overwrite bool
	// Counts is set when a permute adds the constant 1 to one 64-bit integer.
	Counts bool
	// Both makes a filter a partition.
	Both bool
	// Taps lists a stencil's offsets, outermost axis first. Rank is their length.
	Taps [][]int
	// Unread lists those of Taps that only widen the border, and so take no registers.
	Unread [][]int
	Rank   int

	// Warps is set when a warp or a sub-warp runs each piece or row; otherwise a block does.
	Warps bool
	// Threads is the size of the block that runs a piece, or the largest for rows, and Shared the memory that a piece or a row needs.
	Threads, Shared int
	// Held is what a thread of a piece carries through a long loop over shared memory.
	Held int
	// Pieces is the most pieces that there can be.
	Pieces int64
	// Items is how many elements of a row a thread keeps, and Spilled the shared memory for each.
	Items, Spilled int
	// Scans is set when a row is scanned, and so must be on chip all at once.
	Scans bool
	// Diverges is set when rows can differ in which shared operations they reach.
	Diverges bool
}

// minBlocks asks for just one block where that should let the assembler spend registers freely.
func (s Spec) minBlocks() int {
	if s.WantsRegisters {
		return 1
	}
	return 0
}

// Field is one scalar field of an element.
type Field struct {
	Size  int
	Float bool
	// Native names the field's operator as gg::Native does, or is "none".
	Native string
	// Kept is set when the operator gives the field of its left operand, so that an update leaves it alone.
	Kept bool
}

// Plan is a skeleton fitted to one operation.
type Plan struct {
	// Header is the file in templates that declares the entry points.
	Header string
	// Planner launches them. [Plan.Bind] gives it the indices of Entries and Sizes.
	Planner Planner
	Entries []Entry
	Sizes   []Size
	// WhyLocks says why the operation takes locks, if it does.
	WhyLocks string
}

// Entry is one __global__ function.
type Entry struct {
	// Version names the entry within its operation, in traces and in the function's name.
	Version string
	// Func is a device function with template arguments, such as "gg::expand<4>".
	// It is called with the operation's functor and then Words values of type gg::u64.
	Func  string
	Words int
	// Threads and MinBlocks are the launch bounds; MinBlocks may be 0.
	Threads, MinBlocks int
	// Items is how many elements a thread takes at once. Shared is dynamic shared memory.
	Items, Shared int
}

// Size is a value that tuning may set. With Choices it is one of them; otherwise it lies in [Min, Max].
type Size struct {
	Name              string
	Default, Min, Max int
	Choices           []int
}
