package gen

import (
	"fmt"
	"slices"

	"github.com/gpugen/gpugen/internal/nvrtc"
	"github.com/gpugen/gpugen/internal/sm"
)

// Architecture90a stands for 90a among compute capabilities. Its code uses wgmma, and runs on compute capability 9.0 alone.
const Architecture90a = int(sm.Hopper)

// Only code for tensor cores gains from 80 and 90a. GPUs newer than Hopper still take 90.
var (
	defaultArchitectures       = []sm.Arch{75, 90}
	defaultTensorArchitectures = []sm.Arch{75, sm.Ampere, 90, sm.Hopper}
)

// architectures lists what k is compiled for, the newest last.
func (j *job) architectures(k *compiledKernel) []sm.Arch {
	switch {
	case j.chosen != nil:
		return j.chosen
	case k.usesTensorCores:
		return defaultTensorArchitectures
	}
	return defaultArchitectures
}

// getsCubin reports whether an image holds machine code. Only the newest does, since it is as large as the PTX.
func (j *job) getsCubin(k *compiledKernel, arch sm.Arch) bool {
	archs := j.architectures(k)
	return arch == archs[len(archs)-1]
}

// chooseArchitectures takes those of the configuration, if it has any.
func (j *job) chooseArchitectures() {
	for _, arch := range j.config.Architectures {
		j.choose(sm.Arch(arch))
	}
}

// adoptArchitectures takes those of the old bundles, unless the configuration has its own or they are the default.
func (j *job) adoptArchitectures() {
	if j.chooseArchitectures(); j.chosen != nil {
		return
	}
	for _, u := range j.units {
		for _, image := range u.old {
			j.choose(image.Arch)
		}
	}
	if slices.Equal(j.chosen, defaultTensorArchitectures) {
		j.chosen = nil
	}
}

func (j *job) choose(arch sm.Arch) {
	if at, found := slices.BinarySearchFunc(j.chosen, arch, sm.Compare); !found {
		j.chosen = slices.Insert(j.chosen, at, arch)
	}
}

// checkArchitectures reports whether the compiler has all the targets.
func (j *job) checkArchitectures(compiler *nvrtc.Compiler) bool {
	supported := compiler.Architectures()
	for _, k := range j.kernels() {
		for _, arch := range j.architectures(k) {
			if !slices.Contains(supported, arch) {
				j.outcome.Diagnostics = append(j.outcome.Diagnostics, Diagnostic{
					Code: codeNVRTC, Cause: fmt.Sprintf("NVRTC %s cannot compile for architecture %v", compiler.Version(), arch),
					Fix: fmt.Sprintf("give -arch some of %v; PTX also runs on every newer GPU, except that of 90a", supported),
				})
				return false
			}
		}
	}
	return true
}

// ArchitectureName spells the architecture as -arch does.
func (u Usage) ArchitectureName() string {
	if u.Specific {
		return sm.Of(u.Architecture).String()
	}
	return sm.Arch(u.Architecture).String()
}
