package instructions

import (
	"encoding/binary"

	"github.com/gpugen/gpugen/rt/arr"
)

// hashWithKey indexes a local array four times in each step, in the same way for every element. NVRTC never finishes that if each index is a chain of ?:.
//
//gpugen:kernel
func hashWithKey(xs arr.Vec[uint32], key uint64, at uint) uint64 {
	return arr.Accumulate(xs, 0, func(hash uint64, x uint32) uint64 {
		var bytes [8]byte
		binary.BigEndian.PutUint64(bytes[:], key)
		return addOrSubtract(hash, uint64(x)+uint64(binary.LittleEndian.Uint32(bytes[at%5:])))
	}, addOrSubtract)
}

func addOrSubtract(a, b uint64) uint64 {
	if b&1 == 0 {
		return b + a
	}
	return b - a
}
