package analysis

// The codes of errors that need only syntax and types.
const (
	codeAllocation      = "allocation"
	codeBuiltin         = "builtin"
	codeChangedCapture  = "changed-capture"
	codeChannel         = "channel"
	codeDirective       = "directive"
	codeEscapingPointer = "escaping-pointer"
	codeForeign         = "foreign"
	codeInterface       = "interface"
	codeMap             = "map"
	codeNoBody          = "no-body"
	codeNoIntrinsic     = "no-intrinsic"
	codePackageVariable = "package-variable"
	codeSignature       = "signature"
	codeSlice           = "slice"
	codeStatement       = "statement"
	codeString          = "string"
	codeTypeError       = "type-error"
	codeUnsafe          = "unsafe"
)

// The codes of errors that the compiler finds, because they depend on values.
const (
	CodeElement         = "element"
	CodeEvaluationOrder = "evaluation-order"
	CodeIrregular       = "irregular"
	CodeLevel           = "level"
	CodeLimit           = "limit"
	CodeLoopCarried     = "loop-carried"
	CodeNotStatic       = "not-static"
	CodeRecursion       = "recursion"
	CodeShape           = "shape"
	CodeSharedMemory    = "shared-memory"
	CodeTunable         = "tunable"
	CodeUnsupported     = "unsupported"

	// CodeOuterAssignment is found here where the syntax shows it, and else by the compiler.
	CodeOuterAssignment = "outer-assignment"
	// CodeWrapperName is also for a package that hides a name that generated code needs.
	CodeWrapperName = "wrapper-name"
)

// The codes that //gpugen:ignore can silence: warnings, and the errors about operators. The compiler reports the exported ones.
const (
	CodeNotAssociative = "not-associative"
	CodeNotCommutative = "not-commutative"
	CodeOutOfRange     = "out-of-range"
	CodeRecomputed     = "recomputed"

	codeFloat64  = "float64"
	codeLazyLoop = "lazy-loop"
)

var warningCodes = []string{codeFloat64, codeLazyLoop, CodeNotAssociative, CodeNotCommutative, CodeOutOfRange, CodeRecomputed}
