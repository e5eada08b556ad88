package cuda

import (
	"fmt"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/array"
	"github.com/gpugen/gpugen/gen/internal/ir"
)

// A fill is a loop in which a group makes an array in shared memory from tiles of arrays in device memory.
// A thread can then take neighbouring turns, and load a pack for all of them.
type fill struct {
	loop  *ir.Instr
	loads rowStreams
	// scratch holds the loads' offsets and periods.
	scratch *ir.Builder
}

func (f *function) asFill(in *ir.Instr, turns int) (l fill, ok bool) {
	if turns < 2 || in.Slots > 0 || !in.Args[0].IsConst() {
		return l, false
	}
	body := in.Blocks[0]
	l = fill{loop: in, scratch: f.ir.Scratch()}
	l.scratch.Pos = in.Pos
	for _, step := range body.Instrs[:len(body.Instrs)-1] {
		switch step.Op {
		case ir.Store:
			ok = !f.fromHost(step.Args[0]) && step.Args[1] == body.Params[0]
		case ir.Load:
			var follows array.RowStride
			follows, ok = array.RowStrideOf(l.scratch, body, step.Args[1])
			ok = ok && follows.Step == 1 && f.fromHost(step.Args[0])
			l.loads = append(l.loads, rowStream{follows, stream{access: step, planes: f.usedPlanes(step)}})
		default:
			ok = step.Op.IsPure()
		}
		if !ok {
			return l, false
		}
	}
	pack := l.loads.pack()
	return l, l.loads != nil && pack > 1 && turns%pack == 0 && in.Args[0].Int()%int64(pack) == 0 && l.loads.mayPack()
}

// packedFill emits the fill under the condition that its packs are aligned. An else may follow.
func (f *function) packedFill(l fill, turns int) {
	in, body, pack := l.loop, l.loop.Blocks[0], l.loads.pack()
	var conditions []string
	for _, r := range l.loads {
		f.compute(l.scratch, append(slices.Clip(r.Periods), r.Offset)...)
		for _, period := range r.Periods {
			if !period.IsConst() {
				conditions = append(conditions, fmt.Sprintf("%s %% %d == 0", f.value(period), pack))
			}
		}
		for _, plane := range r.stream.planes {
			conditions = append(conditions, fmt.Sprintf("starts_pack(%s, %s)", f.parts(r.stream.array())[plane], f.value(r.Offset)))
		}
	}
	f.out.open("if (%s)", all(conditions))
	f.lambda("packed", "(i64 pack, int)", func(f *function) {
		for _, r := range l.loads {
			for _, plane := range r.stream.planes {
				f.out.line("Pack<%v, %d> pack_%s;", r.stream.array().Fields[plane], pack, r.stream.field(plane))
			}
		}
		f.lambda("one", fmt.Sprintf("(i64 %s, int place)", indexName(in)), func(f *function) {
			for _, r := range l.loads {
				f.instead[r.stream.access] = func() { f.loadFromPack(r.stream, pack) }
				defer delete(f.instead, r.stream.access)
			}
			f.run(body, indexName(in))
		})
		f.out.directive("#pragma unroll")
		f.out.line("for (int place = 0; place < %d; place++) one(pack * %[1]d + place, place);", pack)
	})
	f.statement(in, "for_turns<%d>(group, %d, packed);", turns/pack, in.Args[0].Int()/int64(pack))
	f.out.close("")
}

// loadFromPack emits a load of a fill. The first of a thread's turns loads for all.
func (f *function) loadFromPack(s stream, pack int) {
	elements := f.elements(s.access)
	for _, plane := range s.planes {
		f.statement(s.access, "if (place == 0) pack_%s = load_pack<%d>(&%s);", s.field(plane), pack, elements[plane])
		f.define(s.access, s.access.Results[plane], "pack_"+s.field(plane)+".at[place]")
	}
}
