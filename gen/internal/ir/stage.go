package ir

// Stage is a level of the compiler. It says which ops a kernel may hold.
type Stage uint8

// The stages, in the order that a kernel goes through them.
const (
	// Arrays is what lowering gives. Only here are there lazy arrays.
	Arrays Stage = iota
	// Schedule has each array stored or inlined. Its passes choose launches and their versions.
	Schedule
	// Memory also says where arrays lie and how long they live. A GPU's code is printed from it.
	Memory
	// Loops is the CPU's last stage. It has tasks in place of parallel operations.
	Loops
)

func (s Stage) String() string { return [...]string{"arrays", "schedule", "memory", "loops"}[s] }

// stages is a set of stages.
type stages uint8

const (
	atArrays   stages = 1 << Arrays
	atSchedule stages = 1 << Schedule
	atMemory   stages = 1 << Memory
	atLoops    stages = 1 << Loops

	always    = atArrays | atSchedule | atMemory | atLoops
	parallel  = atArrays | atSchedule | atMemory
	scheduled = atSchedule | atMemory
	placed    = atMemory | atLoops
)
