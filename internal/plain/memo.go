package plain

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/gpugen/gpugen/internal/hostmemory"
)

// kernels holds the goroutines that are running a kernel for a wrapper. Only there are element functions known to be pure.
var kernels struct {
	count      atomic.Int32
	goroutines sync.Map
}

// Enter lets the lazy arrays that the calling goroutine reads remember their elements, until leave.
func Enter() (leave func()) {
	id := goroutine()
	kernels.goroutines.Store(id, true)
	kernels.count.Add(1)
	return func() {
		kernels.count.Add(-1)
		kernels.goroutines.Delete(id)
	}
}

// MayRemember reports whether any goroutine is between [Enter] and its leave.
func MayRemember() bool { return kernels.count.Load() > 0 }

// A Memo holds the elements of a lazy array, once that has been read more often than it has elements.
// So a chain of such arrays costs about twice their sizes, and not their product.
type Memo[T any] struct {
	Size  int
	reads atomic.Int64
	cells []Cell[T]
}

// A Cell is the place of one element.
type Cell[T any] struct {
	Value T
	Known bool
}

// Read counts a read. It returns a cell for each element, or nil if they are not remembered.
func (m *Memo[T]) Read() []Cell[T] {
	// Finding the goroutine takes as long as many reads, and all pairs of two vectors must stay lazy.
	const spareReads, shareOfMemory = 1 << 10, 64
	if m.cells == nil && m.reads.Add(1)-spareReads == int64(m.Size) {
		_, inKernel := kernels.goroutines.Load(goroutine())
		if inKernel && uint64(m.Size) <= hostmemory.Total()/shareOfMemory/uint64(unsafe.Sizeof(Cell[T]{})) {
			m.cells = make([]Cell[T], m.Size)
		}
	}
	return m.cells
}
