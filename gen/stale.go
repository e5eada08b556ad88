package gen

import (
	"fmt"
	"os"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/load"
	"github.com/gpugen/gpugen/internal/bundle"
)

func (j *job) reportStaleFiles() {
	for _, u := range j.units {
		j.reportStaleUnit(u)
	}
	if len(j.units) > 0 && !j.outcome.Failed() && !j.upToDate(j.staleTest()) {
		j.reportStale(load.StaleTest, "the generated test is missing or out of date")
	}
	for _, name := range j.leftovers() {
		j.reportStale(name, "no kernel needs this generated file")
	}
	if without := slices.DeleteFunc(j.kernels(), func(k *compiledKernel) bool { return len(k.images) > 0 }); len(without) > 0 && !j.outcome.Failed() {
		j.notice(fmt.Sprintf("no PTX is embedded for %s, so the program needs NVRTC to use a GPU", namesOf(without)))
	}
}

// reportStaleUnit reports one file at most, as the remedy is the same for all three.
func (j *job) reportStaleUnit(u *unit) {
	for _, f := range slices.Backward(u.files()) {
		data, err := os.ReadFile(j.path(f.name))
		switch {
		case err != nil:
			j.reportStale(f.name, "the generated file is missing")
		case f.name != u.file(load.BundleExtension) && !j.upToDate(f):
			j.reportStale(f.name, "the generated file does not match the kernels and the code that they reach")
		case f.name == u.file(load.BundleExtension) && !allKept(data, u.bundle()):
			j.reportStale(f.name, "the bundle is damaged, or has PTX from other source")
		default:
			continue
		}
		return
	}
}

// allKept compares keys, never PTX, which differs between releases of NVRTC.
func allKept(data []byte, kept bundle.Bundle) bool {
	old, err := bundle.Decode(string(data))
	return err == nil && len(old) == len(kept)
}

func (j *job) reportStale(name, cause string) {
	j.reportFile(name, Diagnostic{Code: codeStale, Cause: cause, Fix: "run go generate"})
}
