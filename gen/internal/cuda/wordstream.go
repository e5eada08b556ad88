package cuda

import (
	"fmt"

	"github.com/gpugen/gpugen/gen/internal/array"
	"github.com/gpugen/gpugen/gen/internal/ir"
)

// wordStreams are short LoadWords of a source that move to fetch. Each has branches,
// across which the compiler would not put the loads of several elements in flight.
type wordStreams []stream

// findWordStreams emits the method that loads them. They are safe at any index, so no check need come first.
func (p *program) findWordStreams(block *ir.Block) (found wordStreams) {
	const mostWords = 4
	if p.launch.Op != ir.Map && p.launch.Op != ir.Fold {
		return nil
	}
	words, known := 0, func(v *ir.Value) bool { return v == block.Params[0] || !block.Contains(v.Home()) }
	isArithmetic := func(in *ir.Instr) bool { return in.Speculable() || in.Op == ir.Quot || in.Op == ir.Mod }
	for _, in := range block.Instrs {
		if in.Op != ir.LoadWords || words+len(in.Results) > mostWords {
			continue
		}
		if steps, ok := ir.Slice(in.Args[1:], known, isArithmetic); ok {
			found, words = append(found, stream{UnitStride: array.UnitStride{Steps: steps}, access: in}), words+len(in.Results)
		}
	}
	if found != nil {
		p.method("GG_INLINE void fetch_words(i64 k, In& in)", func(f *function) {
			f.indices(block, found)
			for _, s := range found {
				f.statement(s.access, "in.%s = %s;", wordsName(s.access), f.loadWords(s.access))
			}
		})
	}
	return found
}

func (streams wordStreams) members() (declarations string) {
	for _, s := range streams {
		declarations += fmt.Sprintf(" Words<%d> %s;", len(s.access.Results), wordsName(s.access))
	}
	return declarations
}

func (streams wordStreams) fetch(f *function) {
	if streams != nil {
		f.out.line("fetch_words(k, in);")
	}
}

func (streams wordStreams) fetchPack(f *function) {
	if streams != nil {
		f.out.directive("#pragma unroll")
		f.out.line("for (int i = 0; i < V; i++) fetch_words(k + i, in[i]);")
	}
}

func (streams wordStreams) apply(f *function) {
	for _, s := range streams {
		f.instead[s.access] = func() { f.bindWords(s.access, "in."+wordsName(s.access)) }
	}
}
