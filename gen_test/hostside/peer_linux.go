package hostside

import (
	_ "embed"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/gpugen/gpugen/internal/testenv"
	"github.com/gpugen/gpugen/rt"
)

//go:embed peer/launch.cc
var launchPeer string

// peer returns the timer of a C++ loop that repeats a launch on s. Go calls it once a turn. In a
// process of its own it would have another stream and wake on a cold core, and each moves its time
// by a few percent.
func peer(b *testing.B, s *rt.Stream, launch *spy) timer {
	testenv.NeedCXX(b)
	path := filepath.Join(b.TempDir(), "launch.so")
	build := exec.Command("g++", "-O2", "-std=c++17", "-shared", "-fPIC", "-o", path, "-x", "c++", "-", "-ldl")
	build.Stdin = strings.NewReader(launchPeer)
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	library, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
	must(b, err)
	repeat, err := purego.Dlsym(library, "repeat")
	must(b, err)
	return func(launches int) (took time.Duration, err error) {
		err = s.Device().Do(func() error {
			start := time.Now()
			result, _, _ := purego.SyscallN(repeat, uintptr(launches), s.Handle(), uintptr(launch.function),
				uintptr(launch.blocks), uintptr(launch.threads), uintptr(unsafe.Pointer(&launch.words[0])), uintptr(len(launch.words)))
			if took = time.Since(start); int32(result) != 0 {
				return fmt.Errorf("the C++ loop failed with CUresult %d", int32(result))
			}
			return nil
		})
		return took, err
	}
}
