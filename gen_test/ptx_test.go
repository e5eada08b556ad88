package e2e

import (
	"hash/crc32"
	"slices"
	"sync"
	"testing"

	"github.com/gpugen/gpugen/gen"
	"github.com/gpugen/gpugen/gen_test/internal/workspace"
	"github.com/gpugen/gpugen/internal/bundle"
	"github.com/gpugen/gpugen/internal/nvrtc"
	"github.com/gpugen/gpugen/internal/nvrtc/pool"
	"github.com/gpugen/gpugen/internal/sm"
	"github.com/gpugen/gpugen/internal/testenv"
)

var architectures = []int{75, 80, gen.Architecture90a}

// compileWithNVRTC checks, in a subtest, that NVRTC accepts every entry point, those that no test runs too. NVRTC is slow, so each
// kernel gets its front end for one architecture, chosen by its name; every skeleton has kernels enough to meet each.
// One in sixteen goes on to PTX, whose version only then shows.
func compileWithNVRTC(t *testing.T, generated *workspace.Generated) {
	t.Run("nvrtc", func(t *testing.T) {
		t.Parallel()
		testenv.NeedNVRTC(t)
		compiler, err := nvrtc.Load()
		must(t, err)
		children := pool.Pool{Compiler: compiler, Timeout: gen.DefaultNVRTCTimeout}
		var running sync.WaitGroup
		for _, kernel := range withResidents(generated.Kernels) {
			archs, stage := architectures, nvrtc.Assemble
			if lot := crc32.ChecksumIEEE([]byte(kernel.Name)); !*ptxas {
				if archs, stage = []int{architectures[lot%uint32(len(architectures))]}, nvrtc.Check; lot%16 == 0 {
					stage = nvrtc.Optimise
				}
			}
			for _, number := range archs {
				arch := sm.Arch(number)
				running.Go(func() {
					result, err := children.Compile(nvrtc.Request{Source: kernel.CUDA, Arch: arch, Stage: stage}, nil)
					if err != nil {
						t.Errorf("%s for architecture %v: %v", kernel.Name, arch, err)
					} else if version := bundle.PTXVersion(result.PTX()); stage != nvrtc.Check && version != "8.0" {
						t.Errorf("%s for architecture %v declares PTX %s, which driver 525 refuses; see internal/nvrtc/isa.go", kernel.Name, arch, version)
					}
				})
			}
		}
		running.Wait()
	})
}

// withResidents adds the resident kernels, which are compiled apart.
func withResidents(kernels []workspace.Kernel) []workspace.Kernel {
	all := slices.Clone(kernels)
	for _, kernel := range kernels {
		if kernel.Resident != "" {
			kernel.Name, kernel.CUDA = kernel.Name+bundle.ResidentSuffix, kernel.Resident
			all = append(all, kernel)
		}
	}
	return all
}
