package narrow

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// packedPlaces is how many pieces lie side by side in a packed array: as many as a warp reads at once.
const packedPlaces = warpSize * ir.VectorLength

// PackOperands finds the pieces of an array that every row of a fold reads, one for each element, as a quantised matrix
// reads its vector. Threads that each read a piece would all use one bank of the cache. So an earlier
// launch copies the pieces to [tile][scalar][piece] order, in whole tiles. It returns those copies.
func PackOperands(k *ir.Kernel, launch *ir.Instr) (packed []*ir.Value) {
	f, ok := asRowFold(launch)
	if !ok || f.rows.IsInt(1) {
		return nil
	}
	place, pieces := f.sharedPieces(k.Scratch())
	for _, p := range pieces {
		var copied *ir.Value
		k.InsertBefore(launch, func(b *ir.Builder) { copied = f.pack(b, p) })
		var start *ir.Value
		for _, m := range p.members {
			k.InsertBefore(m.load, func(b *ir.Builder) {
				if places := b.Int(packedPlaces); start == nil {
					start = b.Binary(ir.Add, b.Binary(ir.Mul, b.Binary(ir.Quot, place, places), b.Int(packedPlaces*p.width)), b.Binary(ir.Mod, place, places))
				}
				m.load.Args = []*ir.Value{copied, b.Binary(ir.Add, start, b.Int(packedPlaces*p.column(m)))}
			})
		}
		packed = append(packed, copied)
	}
	return packed
}

// A piece is loads, in the order of the code, that lie within width elements from the lowest.
type piece struct {
	members []member
	lowest  member
	width   int
}

func (p piece) column(m member) int { return int(m.at-p.lowest.at) / m.load.Results[0].Kind.Size() }

// sharedPieces returns the place in the row, and the pieces that depend only on that.
func (f rowFold) sharedPieces(b *ir.Builder) (place *ir.Value, pieces []piece) {
	const narrowest = 8
	predictable := f.predictable()
	at := slices.IndexFunc(predictable, func(in *ir.Instr) bool { return in.Op == ir.Mod && f.splitsIndex(in) })
	if at < 0 {
		return nil, nil
	}
	place = predictable[at].Results[0]
	for _, group := range loadGroups(b, f.Instr, predictable) {
		p := piece{members: group, lowest: slices.MinFunc(group, byAddress)}
		p.width = p.column(slices.MaxFunc(group, byAddress)) + 1
		_, shared := ir.Slice(p.lowest.load.Args[1:], func(v *ir.Value) bool { return v == place || !f.Contains(v.Home()) }, (*ir.Instr).Speculable)
		if !shared || len(group) < narrowest || p.width > 2*len(group) {
			continue
		}
		for atom, factor := range b.Terms(p.lowest.load.Args[1]) {
			if atom == place && factor >= int64(p.width) {
				pieces = append(pieces, p)
			}
		}
	}
	return place, pieces
}

func (f rowFold) pack(b *ir.Builder, p piece) *ir.Value {
	load, places, width := p.lowest.load, b.Int(packedPlaces), b.Int(p.width)
	i := b.Ranged(ir.Indices)
	source := b.Function(ir.Source, []*ir.Value{i}, func() []*ir.Value {
		line := b.Binary(ir.Quot, i, places)
		own := b.Binary(ir.Add, b.Binary(ir.Mul, b.Binary(ir.Quot, line, width), places), b.Binary(ir.Mod, i, places))
		own = b.Binary(ir.Min, own, b.Binary(ir.Sub, f.length, b.Int(1)))
		// The first row would make these checks before it read the piece.
		if f.copyChecks(f.copierAt(b, b.Int(0), own)); b.Ended() {
			return nil
		}
		return b.Load(load.Args[0], b.Binary(ir.Add, f.indexOf(b, load, b.Int(0), own), b.Binary(ir.Mod, line, width)))
	})
	source.Gives = load.Args[0].Fields
	// With no row, nothing has checked that the pieces exist.
	tiles := b.Select(b.Binary(ir.Lt, b.Int(0), f.rows), partsOf(b, f.length, packedPlaces), b.Int(0))
	return b.Tabulate(b.Binary(ir.Mul, tiles, b.Int(packedPlaces*p.width)), source.Gives, source)
}
