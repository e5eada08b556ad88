package manual

import (
	"encoding/binary"
	"fmt"

	"github.com/gpugen/gpugen/rt/arr"
)

//gpugen:kernel
func lengths(packets []byte, starts arr.Vec[int]) arr.Vec[uint32] {
	return arr.MapIndexed(starts, func(i, start int) uint32 {
		packet := packets[start:]
		if string(packet[:4]) != "RIFF" {
			panic(fmt.Sprintf("packet %d starts with %#x", i, packet[0]))
		}
		return binary.LittleEndian.Uint32(packet[4:])
	})
}
