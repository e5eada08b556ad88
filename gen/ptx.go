package gen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpugen/gpugen/internal/bundle"
	"github.com/gpugen/gpugen/internal/nvrtc"
	"github.com/gpugen/gpugen/internal/sm"
)

// updatePTX compiles what the old bundles lack. Without NVRTC, the PTX that still matches stays.
func (j *job) updatePTX() {
	if j.config.SkipPTX || len(j.units) == 0 {
		return
	}
	j.chooseArchitectures()
	compiler, err := nvrtc.Load()
	if err != nil {
		j.noticeMissingPTX(err)
		return
	}
	if !j.checkArchitectures(compiler) {
		return
	}
	for _, k := range j.kernels() {
		j.dropOutdated(k)
	}
	for _, t := range j.runNVRTC(compiler, j.unmeasured()) {
		t.kernel.images = append(t.kernel.images, t.image)
		t.kernel.Compiled = append(t.kernel.Compiled, int(t.arch))
		if oldest, known := nvrtc.OldestVersion(t.arch); known && t.ptxVersion != oldest {
			j.notice(fmt.Sprintf("NVRTC %s gave kernel %s instructions that may not exist in PTX %s, so on architecture %v it needs a driver for CUDA %[1]s; to run on older drivers, generate with an older NVRTC and -force",
				compiler.Version(), t.kernel.Name, oldest, t.arch))
		}
	}
	for _, k := range j.kernels() {
		j.reportUsage(k, k.images)
	}
}

// dropOutdated leaves the images that need no new run of NVRTC.
func (j *job) dropOutdated(k *compiledKernel) {
	archs := j.architectures(k)
	var kept bundle.Bundle
	for _, image := range k.images {
		// An image without usage is an older generator's, and may also declare too new a version of PTX.
		_, measured := image.Usage()
		switch {
		case j.config.ForcePTX || !measured || !slices.Contains(archs, image.Arch):
		case !j.getsCubin(k, image.Arch):
			kept = append(kept, image.WithCubin(""))
		case image.HasCubin():
			kept = append(kept, image)
		}
	}
	k.images = kept
}

func (j *job) noticeMissingPTX(cause error) {
	without := slices.DeleteFunc(j.kernels(), func(k *compiledKernel) bool {
		return !slices.ContainsFunc(j.architectures(k), func(arch sm.Arch) bool {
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
