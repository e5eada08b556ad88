package manual

import (
	"testing"

	"github.com/gpugen/gpugen/suites/check"
)

func TestPackets(t *testing.T) {
	packets := []byte("RIFF\x01\x02\x00\x00RIFF\x07\x00\x00\x00")
	got, err := Lengths(t.Context(), packets, []int{8, 0})
	check.OK(t, err)
	check.Equal(t, got, []uint32{7, 513})
	_, err = Lengths(t.Context(), packets, []int{8, 1})
	check.Fault(t, err, "lengths", "packet 1 starts with 0x49")
}
