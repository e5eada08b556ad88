package analysis

import "go/types"

// ArrPath is the import path of the kernel vocabulary.
const ArrPath = "github.com/gpugen/gpugen/rt/arr"

// ArrVersion is the value that package arr's constant "version" must have.
const ArrVersion = 1

// primitives are the functions and methods of package arr that the generator implements itself.
// Their bodies are never read. Every other function there is compiled as the user's own are.
var primitives = map[string]bool{
	// Indices.
	"Rank": true, "Axis": true, "IndexOf": true, "unflatten": true, "sameShape": true,
	// Pull arrays.
	"delay": true, "Shape": true, "get": true, "view": true, "Compute": true, "readWhole": true, "eagerFaults": true,
	// Whole-array operations.
	"foldRows": true, "foldSegments": true, "scanRows": true, "scanSegments": true, "combineInto": true,
	"overwrite": true, "partition": true, "SortBy": true, "expand": true, "stencil": true, "storeRows": true,
	// The hierarchy.
	"spread": true, "store": true, "pieceLength": true, "nested": true, "onHost": true, "provedOneToOne": true,
	// Operators and numbers.
	"noteSeed": true, "isKind": true, "rename": true,
	// Sizes.
	"Tunable": true, "MaxBlockSize": true, "MaxSharedBytes": true,
	// Faults.
	"fail": true, "callSite": true, "blame": true,
}

// IsPrimitive reports whether the generator implements f itself.
func IsPrimitive(f *types.Func) bool {
	return f.Pkg() != nil && f.Pkg().Path() == ArrPath && primitives[f.Name()]
}
