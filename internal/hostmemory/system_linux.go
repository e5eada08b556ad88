package hostmemory

import (
	"math"
	"syscall"
)

// systemMemory returns memory and swap together, which is where Linux refuses an allocation.
func systemMemory() uint64 {
	var info syscall.Sysinfo_t
	if syscall.Sysinfo(&info) != nil {
		return math.MaxUint64
	}
	return (uint64(info.Totalram) + uint64(info.Totalswap)) * uint64(info.Unit)
}
