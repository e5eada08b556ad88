// Package peers holds the source of the programs that gpugen is compared with.
//
// main.cu serves a device copy, CUB and hand-written CUDA; main.py serves PyTorch, compiled and eager.
package peers

import "embed"

// Files lets a prebuilt command run the peers away from the repository.
//
//go:embed *.cu *.cuh *.py
var Files embed.FS
