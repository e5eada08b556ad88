// Package opt rewrites a lowered kernel until a back end can emit it line by line.
//
// The passes stand in one table, and the IR is checked after each. A pass never adds a fault: what
// can fault is not hoisted out of a branch or a loop. Start reading at [Run].
package opt

import (
	"fmt"
	"go/token"

	"github.com/gpugen/gpugen/gen/internal/ir"
	"github.com/gpugen/gpugen/gen/internal/target"
	"github.com/gpugen/gpugen/internal/language"
)

// Unit is a kernel on its way through the passes.
type Unit struct {
	*ir.Kernel
	// Stage is how far the kernel has come. It starts at ir.Arrays, as lowering leaves it.
	Stage ir.Stage

	target.Machine
	// After, if set, is called once each pass is done.
	After func(pass string)

	// Remarks say what the passes decided, and why, for those who ask.
	Remarks []Remark
	// Refusals are limits of the target that the kernel exceeds.
	Refusals []language.Diagnostic
}

// Remark is one decision of a pass.
type Remark struct {
	Pos  token.Pos
	Text string
}

func (u *Unit) remark(pos token.Pos, format string, operands ...any) {
	u.Remarks = append(u.Remarks, Remark{pos, fmt.Sprintf(format, operands...)})
}

// Pass is one rewrite.
type Pass struct {
	Name string
	run  func(*Unit)
	// Leaves is the stage that a kernel has reached after the pass, unless it was further already.
	Leaves ir.Stage
}

// Portable are the passes that suit any target.
var Portable = []Pass{
	{"lazy", resolveLazyArrays, ir.Schedule},
	Simplify,
	{"orders", flattenOrders, ir.Schedule},       // after lazy, which decides where a row function runs; first of the rest, which know only launches
	{"filters", fuseFilters, ir.Schedule},        // before checks: a lifted check would make the host wait for a filter's count
	{"checks", liftChecks, ir.Schedule},          // before the other fusions, which need equal lengths to be one value
	{"visits", dropVisits, ir.Schedule},          // after checks, which may take a visit's only fault
	{"fields", dropUnusedFields, ir.Schedule},    // before the fusions, which weigh the width of elements
	{"bands", selectInBands, ir.Schedule},        // after checks, which cannot leave a host loop
	{"invariants", storeInvariants, ir.Schedule}, // after checks, which leaves a fold on the straight path; before the fusions, which take its launch
	{"folds", fuseSiblingFolds, ir.Schedule},     // before consumers: a map over two folds would make one wait for the other
	{"consumers", fuseConsumers, ir.Schedule},    // after simplify: a dead reader would keep an array alive
	{"siblings", fuseSiblings, ir.Schedule},      // after consumers: a merged map is no longer one array's consumer
	{"producers", fuseProducers, ir.Schedule},    // after siblings, which merges an array's readers
	{"positions", sortPositions, ir.Schedule},    // after consumers: a version is a branch, which fusion does not enter
}

// GPU are the passes that follow Portable for CUDA.
var GPU = []Pass{
	{"gathers", gatherInFilters, ir.Schedule}, // before count, which needs the width of what is kept
	{"count", countBeforeFilter, ir.Schedule},
	{"indices", filterIndices, ir.Schedule},          // after count, which is shorter for the filter as it was
	{"permuted", fusePermutedConsumers, ir.Schedule}, // before nests: a version is a branch, which fusion does not enter
	{"rowstores", fuseIntoRowStores, ir.Schedule},    // before nests, as permuted is
	{"rows", fuseRows, ir.Schedule},                  // before nests, which gives the joined launch its versions
	{"contractions", findContractions, ir.Schedule},  // before nests, which takes the shapes that do not suit tiles
	{"tensorcores", useTensorCores, ir.Schedule},     // before the passes that tune the maps in which it stores operands
	{"windows", unrollWindows, ir.Schedule},          // after contractions, which does better where results share their windows
	{"calls", storeInvariantCalls, ir.Schedule},      // after the fusions, since a version is a branch
	{"totals", finishTotals, ir.Schedule},            // before nests: a version is a branch, which hides where a total is stored
	{"nests", versionNests, ir.Schedule},             // after siblings: a version is a branch, which fusion does not enter
	{"rowtotals", finishTotals, ir.Schedule},         // after nests, whose split version stores totals of its own
	{"maps", forAllToMap, ir.Schedule},               // after nests: the split version ends in a plain ForAll
	{"rowloops", stageRowLoops, ir.Schedule},         // before sequential: a nest has other versions than the loops that its folds become
	sequentialPass,                                   // after nests: it hides the inner operations that nests looks for
	scratchPass,                                      // after sequential, which says which scans want it; before place, which gives launches a Setup region
	{"unroll", unrollLoops, ir.Schedule},             // after nests, which would repeat long straight code for each element; after sequential, which makes loops
	{"loopchecks", hoistChecks, ir.Schedule},         // after maps, which makes a check a Map
	{"roundings", fixStencilRoundings, ir.Schedule},  // after unroll, which shows the products of a loop over taps
	{"steps", batchStencilSteps, ir.Schedule},        // after loopchecks, which leaves a loop only its launches; after roundings, since both versions need the same bits
	{"lengths", leaveLengthsOnDevice, ir.Schedule},   // after the passes that choose versions, which may need a length on the host
	{"offsets", checkInFolds, ir.Schedule},           // after loopchecks: a check that runs once is better still
	{"place", placeScalars, ir.Schedule},             // after count and nests: they add host code
	{"rotate", rotateTests, ir.Schedule},             // after place, which makes the launch of a test; before singles, which fuses it
	{"singles", fuseSingles, ir.Schedule},            // after place, which makes the single-thread launches
	{"updates", updateInPlace, ir.Schedule},          // after the fusions, which move launches as if arrays were values
	{"axes", orderAxes, ir.Schedule},                 // after the fusions, which know only Map
	{"intofolds", fuseIntoFolds, ir.Schedule},        // after axes, which takes the maps and folds that read across memory
	{"entries", loadEntries, ir.Schedule},            // after unroll, which leaves only the indices that are not constants
	{"blocks", scheduleBlocks, ir.Schedule},          // after entries, whose loads it orders; before results, which trusts a map's order
	{"divisors", hoistDivisors, ir.Schedule},         // after axes, which divides by other lengths
	{"results", writeIntoResults, ir.Memory},         // after updates: they change which launch makes a result
	{"roots", shortenRoots, ir.Memory},               // after place, which leaves only what the host knows outside a launch; after results, which a second version would hinder
	{"spans", mergeChecks, ir.Memory},                // after checks, which lifts a check only as it was written
	{"words", loadWords, ir.Memory},                  // after all that ask which elements a launch loads
	{"branches", flattenBranches, ir.Memory},         // after words: it hides which elements a launch loads
	{"layout", layOutPieces, ir.Memory},              // after the last rebuild, which could drop an array
	{"loops", encloseLoops, ir.Memory},               // after the last rebuild, which would dissolve a scope with one exit
	{"lifetimes", markLifetimes, ir.Memory},          // last: any other pass may change the last use of an array
}

// Run applies passes to u. It panics, naming the pass, if one breaks the IR.
func Run(u *Unit, passes ...Pass) {
	last := "lower"
	defer func() {
		if r := recover(); r != nil {
			panic(fmt.Sprintf("pass %s, kernel %s: %v", last, u.Name, r))
		}
	}()
	for i := 0; ; i++ {
		if err := ir.Check(u.Kernel, u.Stage); err != nil {
			panic(err)
		}
		if i == len(passes) {
			return
		}
		last, u.Stage = passes[i].Name, max(u.Stage, passes[i].Leaves)
		if passes[i].run(u); u.After != nil {
			u.After(last)
		}
	}
}
