package skeleton

import "testing"

func TestTransposeTileFitsAnyElement(t *testing.T) {
	for _, size := range []int{0, 1, 3, 4, 12, 16, 100, 128, 129, 512, 1 << 16} {
		for _, block := range []int{0, 1, 96, 1024} {
			plan, err := Transpose(Spec{Item: size, Value: size, Reads: []int{4}, Writes: []int{4}, Block: block})
			if err != nil {
				t.Fatal(err)
			}
			entry := plan.Entries[0]
			tile := entry.Threads * entry.Items
			if entry.Version == "tiles" && (tile < 32 || tile != FloorPow2(tile) || entry.Shared < tile*size) {
				t.Errorf("size %d, block %d: a tile of %d in %d bytes", size, block, tile, entry.Shared)
			}
			if entry.Shared > staticShared {
				t.Errorf("size %d, block %d: %d bytes of shared memory", size, block, entry.Shared)
			}
		}
	}
}
