package skeleton

import "strings"

// ResidentHeader is the template of a resident kernel, which plays the launches of a loop.
const ResidentHeader = "resident.cuh"

// A Seating says how a block of a resident kernel plays the blocks of an entry point.
type Seating struct {
	// Abreast is the gg::Abreast that says how many it plays at once.
	Abreast string
	// Shared is at least the entry point's static shared memory.
	Shared int
}

// sharing says how much static shared memory a skeleton has.
type sharing uint8

const (
	sharesNothing sharing = iota + 1
	sharesByGroup         // as sharesByWarp, and all of it is GG_SHARED
	sharesByWarp          // three values for each warp, at most
	sharesByItem          // a value for each item of each thread, and one more
)

// residents are the skeletons that a resident kernel can play, within a bound too. No block of theirs waits for one that has yet to start.
var residents = map[string]sharing{
	"gg::single":            sharesNothing,
	"gg::map":               sharesNothing,
	"gg::map_patches":       sharesNothing,
	"gg::stencil":           sharesNothing,
	"gg::expand":            sharesNothing,
	"gg::scatter":           sharesNothing,
	"gg::scatter_elected":   sharesNothing,
	"gg::fold_subwarps":     sharesNothing,
	"gg::join_segments":     sharesNothing,
	"gg::fold_blocks":       sharesByGroup,
	"gg::fold_few_segments": sharesByWarp,
	"gg::map_fold":          sharesByGroup,
	"gg::stencil_fold":      sharesByGroup,
	"gg::scan_fold":         sharesByWarp,
	"gg::filter_tiles":      sharesByWarp,
	"gg::filter_indices":    sharesByWarp,
	"gg::scan_whole":        sharesByWarp,
	"gg::scan_rows":         sharesByWarp,
	"gg::scan_segments":     sharesByWarp,
	"gg::permute_cached":    sharesByWarp,
	"gg::fold_segments":     sharesByItem,
}

// SeatingOf reports whether a resident kernel can play an entry point that combines values of so many bytes.
func SeatingOf(e Entry, value int) (Seating, bool) {
	const residentThreads, bookkeeping = 512, 512
	function, _, _ := strings.Cut(strings.Replace(e.Func, "gg::bounded_", "gg::", 1), "<")
	s := Seating{Abreast: "alone"}
	switch residents[function] {
	case sharesNothing:
		s.Abreast = "many"
	case sharesByGroup:
		s = Seating{"few", 4*e.Threads/32*(value+16) + bookkeeping}
	case sharesByWarp:
		s.Shared = 3*e.Threads/32*value + bookkeeping
	case sharesByItem:
		s.Shared = e.Threads*((e.Items+1)*value+4) + bookkeeping
	default:
		return s, false
	}
	return s, e.Threads <= residentThreads
}

// LoopSizes returns the sizes of a kernel's loops, in the order that abi.Loops gives.
func LoopSizes(resident bool) []Size {
	sizes := []Size{
		{Name: "loop.ahead", Default: 8192, Min: 0, Max: 1 << 20},
		{Name: "loop.graph_steps", Default: 512, Min: 0, Max: 1 << 20},
	}
	if !resident {
		return sizes
	}
	return append(sizes,
		Size{Name: "loop.resident_elements", Default: 4096, Min: 0, Max: 1 << 16},
		Size{Name: "loop.resident_steps", Default: 16, Min: 1, Max: 256},
	)
}
