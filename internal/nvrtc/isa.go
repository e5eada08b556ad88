package nvrtc

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/gpugen/gpugen/internal/sm"
)

// oldestVersions gives, for each architecture, the oldest version of PTX that has it, but none before 8.0.
// That is the version of CUDA 12.0 and driver 525, and the one that the templates are written in.
var oldestVersions = map[sm.Arch]string{
	75: "8.0", 80: "8.0", 86: "8.0", 87: "8.0", 89: "8.0", 90: "8.0", sm.Hopper: "8.0",
	100: "8.6", 101: "8.6", 120: "8.7", 103: "8.8", 121: "8.8", 88: "9.0", 110: "9.0",
}

// OldestVersion returns the version that PTX for an architecture declares, unless its code needs a newer one.
func OldestVersion(arch sm.Arch) (version string, known bool) {
	version, known = oldestVersions[arch]
	return version, known
}

// vocabulary holds opcodes, modifiers and directives of PTX 8.0. It lists what is old, and not what is new,
// so that what a future NVRTC invents keeps that NVRTC's version.
var vocabulary = setOf(`
	abs activemask add addc and atom bar barrier bfe bfi bfind bmsk bra brev brx call clz cnot copysign cos cp cvt cvta div
	dp2a dp4a ex2 exit fence fma fns isspacep ld ldmatrix ldu lg2 lop3 mad mad24 madc match max membar min mma mov mul mul24
	nanosleep neg not or popc prefetch prmt rcp red redux rem ret rsqrt sad selp set setp shf shfl shl shr sin slct sqrt st
	sub subc szext tanh testp trap vote wgmma xor

	pred b8 b16 b32 b64 s8 s16 s32 s64 u8 u16 u32 u64 f16 f16x2 bf16 bf16x2 f32 f64 s16x2 u16x2 v2 v4 x y z w
	const global local param shared to reg L1 L2
	eq ne lt le gt ge lo ls hi hs equ neu ltu leu gtu geu num nan NaN finite infinite number notanumber normal subnormal
	rn rz rm rp rni rzi rmi rpi ftz sat relu approx full wide cc shiftamt l r wrap clamp
	relaxed acquire release acq_rel sc volatile nc ca cg cs cv lu wb wt cta gpu sys gl
	cas exch inc dec sync aligned uni warp all any ballot up down bfly idx async bulk
	proxy shared::cta commit_group wait_group mma_async trans row col x4 m8n8 m16n8k16 m16n8k32
	m64n128k16 m64n256k16 m64n128k32 m64n256k32

	version target address_size visible extern weak entry func align ptr maxntid reqntid minnctapersm maxnreg noreturn
	branchtargets callprototype pragma loc file section debug_str`)

var (
	headerPattern = regexp.MustCompile(`(?m)^\.version (\S+)\s+\.target sm_(\w+)`)

	// This hint of PTX 8.3 says which bytes of a load are used. The load is the same without it.
	// An assembler that knows the hint refuses it under an older version, though that of CUDA 12.0 only warns.
	hintPattern = regexp.MustCompile(`\t\.pragma "used_bytes_mask [^"]*";\r?\n`)

	// Later versions gave old words new uses: atomics on vectors, vectors of 32 bytes, and min and max of three.
	laterUsePattern = regexp.MustCompile(`^(atom|red)\.\S*\.v\d|^(ld|st)\.\S*v4\.[a-z]64|^(min|max)\.[^,]*(,[^,]*){3}`)
)

// declareOldestVersion rewrites the .version directive. NVRTC declares its own release's whatever the code uses,
// and a driver refuses any version newer than itself.
func declareOldestVersion(ptx string) string {
	plain := hintPattern.ReplaceAllLiteralString(ptx, "")
	header := headerPattern.FindStringSubmatchIndex(plain)
	if header == nil {
		return ptx
	}
	arch, _ := sm.Parse(plain[header[4]:header[5]]) // what does not parse is not known
	oldest, known := OldestVersion(arch)
	if !known || !inVocabulary(plain) {
		return ptx
	}
	return plain[:header[2]] + oldest + plain[header[3]:]
}

func inVocabulary(ptx string) bool {
	for line := range strings.Lines(ptx) {
		line, _, _ = strings.Cut(line, "//")
		for statement := range strings.SplitSeq(line, ";") {
			if !statementInVocabulary(strings.TrimLeft(statement, "{} \t\r\n")) {
				return false
			}
		}
	}
	return true
}

// statementInVocabulary takes a statement, or one line of it.
func statementInVocabulary(statement string) bool {
	if strings.HasPrefix(statement, "@") {
		statement = strings.TrimLeftFunc(statement, func(r rune) bool { return !unicode.IsSpace(r) })
		statement = strings.TrimSpace(statement)
	}
	code, text, _ := strings.Cut(statement, `"`)
	if strings.HasPrefix(code, ".pragma") {
		return text == `nounroll"`
	}
	for i, word := range strings.FieldsFunc(code, func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == '(' }) {
		// The first piece is an opcode at the start of a statement, and elsewhere a name or a number.
		first, modifiers, dotted := strings.Cut(word, ".")
		if !dotted || first != "" && unicode.IsDigit(rune(first[0])) {
			continue
		}
		if i == 0 && first != "" && !vocabulary[first] {
			return false
		}
		for modifier := range strings.SplitSeq(modifiers, ".") {
			if !vocabulary[modifier] {
				return false
			}
		}
	}
	return !laterUsePattern.MatchString(code)
}

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
