package emulator

import (
	"errors"
	"fmt"
	"os"
	"unsafe"

	"github.com/gpugen/gpugen/internal/driver"
)

type pinnedBlock struct {
	data  []byte
	freed bool
	// address is where kernels find the block, or 0.
	address uint64
}

// pinnedBlocks is shared by all devices, and keyed by where each block starts.
var pinnedBlocks = map[unsafe.Pointer]*pinnedBlock{}

func findPinned(p unsafe.Pointer, bytes int) *pinnedBlock {
	for start, block := range pinnedBlocks {
		if uintptr(start) <= uintptr(p) && uintptr(p)+uintptr(bytes) <= uintptr(start)+uintptr(len(block.data)) {
			return block
		}
	}
	return nil
}

func (d *device) AllocPinned(bytes int) (unsafe.Pointer, error) {
	world.Lock()
	defer world.Unlock()
	if bytes <= 0 {
		return nil, errNoBytes
	}
	if bytes > memoryBytes {
		return nil, fmt.Errorf("emulator: pinning %d bytes: %w", bytes, driver.ErrOutOfMemory)
	}
	data, err := mapPages(bytes)
	if err != nil {
		return nil, fmt.Errorf("emulator: pinning %d bytes: %w", bytes, err)
	}
	start := unsafe.Pointer(&data[0])
	pinnedBlocks[start] = &pinnedBlock{data: data}
	return start, nil
}

// AllocMapped shares a file with the machine, so that a write shows while a launch is running.
func (d *device) AllocMapped(bytes int) (_ unsafe.Pointer, _ uint64, err error) {
	world.Lock()
	defer world.Unlock()
	if bytes <= 0 {
		return nil, 0, errNoBytes
	}
	file, err := os.CreateTemp("", "gpugen-mapped")
	if err != nil {
		return nil, 0, err
	}
	defer func() { err = errors.Join(err, file.Close(), os.Remove(file.Name())) }()
	data, err := mapFile(file, bytes)
	if err != nil {
		return nil, 0, fmt.Errorf("emulator: mapping %d bytes: %w", bytes, err)
	}
	address := d.do("mapping", request{verb: verbMap, operands: [4]uint64{uint64(bytes)}, send: []byte(file.Name() + "\x00")})
	if d.lost != nil {
		return nil, 0, errors.Join(d.lost, unmapPages(data))
	}
	start := unsafe.Pointer(&data[0])
	pinnedBlocks[start] = &pinnedBlock{data: data, address: address}
	return start, address, nil
}

func (d *device) FreePinned(p unsafe.Pointer) error {
	world.Lock()
	defer world.Unlock()
	block, ok := pinnedBlocks[p]
	if !ok {
		return errors.New("emulator: free of memory that is not pinned")
	}
	delete(pinnedBlocks, p)
	block.freed = true
	if block.address != 0 {
		d.do("unmapping", request{verb: verbRelease, operands: [4]uint64{block.address}})
	}
	return unmapPages(block.data)
}
