package gen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpugen/gpugen/internal/bundle"
	"github.com/gpugen/gpugen/internal/nvrtc"
)

func (j *job) architectures() []int {
	if j.config.Architectures == nil {
		return defaultArchitectures
	}
	return slices.Compact(slices.Sorted(slices.Values(j.config.Architectures)))
}

// updatePTX compiles what the old bundles lack. Without NVRTC, the PTX that still matches stays.
func (j *job) updatePTX() {
	if j.config.SkipPTX || len(j.units) == 0 {
		return
	}
	compiler, err := nvrtc.Load()
	if err != nil {
		j.noticeMissingPTX(err)
		return
	}
	if !j.checkArchitectures(compiler) {
		return
	}
	for _, k := range j.kernels() {
		k.images = slices.DeleteFunc(k.images, func(image bundle.Image) bool {
			// An image without usage is an older generator's, and may also declare too new a version of PTX.
			_, measured := image.Usage()
			return j.config.ForcePTX || !measured || !slices.Contains(j.architectures(), image.Arch)
		})
	}
	for _, t := range j.runNVRTC(compiler, j.unmeasured()) {
		t.kernel.images = append(t.kernel.images, t.image)
		t.kernel.Compiled = append(t.kernel.Compiled, t.arch)
		if oldest, known := nvrtc.OldestVersion(t.arch); known && t.ptxVersion != oldest {
			j.notice(fmt.Sprintf("NVRTC %s gave kernel %s instructions that may not exist in PTX %s, so on architecture %d it needs a driver for CUDA %[1]s; to run on older drivers, generate with an older NVRTC and -force",
				compiler.Version(), t.kernel.Name, oldest, t.arch))
		}
	}
	for _, k := range j.kernels() {
		j.reportUsage(k, k.images)
	}
}

func (j *job) noticeMissingPTX(cause error) {
	without := slices.DeleteFunc(j.kernels(), func(k *compiledKernel) bool {
		return !slices.ContainsFunc(j.architectures(), func(arch int) bool {
			_, kept := k.images.Find(k.Name, k.key, arch)
			return !kept
		})
	})
	if len(without) > 0 {
		j.notice(fmt.Sprintf("no PTX was made for %s (%v); the program runs on the CPU, and on a GPU only where NVRTC is installed; see gpugen doctor", namesOf(without), cause))
	}
}

func namesOf(kernels []*compiledKernel) string {
	const shown = 3
	var names []string
	for _, k := range kernels[:min(len(kernels), shown)] {
		names = append(names, k.Name)
	}
	if len(kernels) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(kernels)-shown)
	}
	return strings.Join(names, ", ")
}

// checkArchitectures reports whether the compiler has all the targets.
func (j *job) checkArchitectures(compiler *nvrtc.Compiler) bool {
	supported := compiler.Architectures()
	for _, arch := range j.architectures() {
		if !slices.Contains(supported, arch) {
			j.outcome.Diagnostics = append(j.outcome.Diagnostics, Diagnostic{
				Code: codeNVRTC, Cause: fmt.Sprintf("NVRTC %s cannot compile for architecture %d", compiler.Version(), arch),
				Fix: fmt.Sprintf("give -arch some of %v; PTX also runs on every newer GPU", supported),
			})
			return false
		}
	}
	return true
}
