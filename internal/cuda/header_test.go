//go:build linux && !android && (amd64 || arm64) && !gpugen_nocuda

package cuda

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unsafe"

	"github.com/gpugen/gpugen/internal/driver"
)

// header returns the text of CUDA 12's cuda.h, and its folder.
func header(t *testing.T) (text, folder string) {
	if os.Getenv("CUDA_12") == "" {
		t.Skip("CUDA_12 does not name a folder with include/cuda.h")
	}
	folder = filepath.Join(os.Getenv("CUDA_12"), "include")
	return read(t, filepath.Join(folder, "cuda.h")), folder
}

func read(t *testing.T, file string) string {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestBindingsMatchTheHeader(t *testing.T) {
	text, folder := header(t)
	source := "#include <cstddef>\n#include <cuda.h>\n"
	assert := func(format string, args ...any) { source += "static_assert(" + fmt.Sprintf(format, args...) + ");\n" }

	// The header turns a bare name into the current version's, so both must be one function.
	for _, p := range procs {
		bare, _, _ := strings.Cut(p.symbol, "_")
		assert("&%s == &%s", bare, p.symbol)
		if p.symbol == bare {
			source += fmt.Sprintf("#ifdef %s\n#error %[1]s has a later version\n#endif\n", bare)
		}
	}

	names := map[string]string{}
	for _, m := range regexp.MustCompile(`\b(?:CU|CUDA)_(\w+)`).FindAllStringSubmatch(text, -1) {
		names[strings.ToLower(strings.ReplaceAll(m[1], "_", ""))] = m[0]
	}
	constants := regexp.MustCompile(`(?m)^\t(\w+) += (\d+)\r?$`).FindAllStringSubmatch(read(t, "api.go"), -1)
	if len(constants) == 0 {
		t.Fatal("found no constants in api.go")
	}
	for _, m := range constants {
		assert("%s == %s, %q", names[strings.ToLower(m[1])], m[2], m[1])
	}

	var pool poolProps
	var rows copy2D
	for expression, value := range map[string]uintptr{
		"sizeof(CUmemPoolProps)":                  unsafe.Sizeof(pool),
		"offsetof(CUmemPoolProps, allocType)":     unsafe.Offsetof(pool.allocType),
		"offsetof(CUmemPoolProps, location.type)": unsafe.Offsetof(pool.locationType),
		"offsetof(CUmemPoolProps, location.id)":   unsafe.Offsetof(pool.locationID),
		"sizeof(CUDA_MEMCPY2D)":                   unsafe.Sizeof(rows),
		"offsetof(CUDA_MEMCPY2D, WidthInBytes)":   unsafe.Offsetof(rows.width),
		"offsetof(CUDA_MEMCPY2D, Height)":         unsafe.Offsetof(rows.height),
		"sizeof(CUgraphExecUpdateResultInfo)":     unsafe.Sizeof(updateResult{}),
		"sizeof(CUjit_option)":                    unsafe.Sizeof(jitOptions{}.keys[0]),
	} {
		assert("%s == %d", expression, value)
	}
	for side, start := range map[string]uintptr{"src": unsafe.Offsetof(rows.src), "dst": unsafe.Offsetof(rows.dst)} {
		assert("offsetof(CUDA_MEMCPY2D, %sMemoryType) == %d", side, start+unsafe.Offsetof(rows.src.memoryType))
		assert("offsetof(CUDA_MEMCPY2D, %sDevice) == %d", side, start+unsafe.Offsetof(rows.src.device))
		assert("offsetof(CUDA_MEMCPY2D, %sPitch) == %d", side, start+unsafe.Offsetof(rows.src.pitch))
	}
	compile(t, source, "-std=c++17", "-fsyntax-only", "-I", folder)
}

func TestErrorsThatEndTheProcessAreALostContext(t *testing.T) {
	text, _ := header(t)
	fatal := regexp.MustCompile(`relaunched\.\s+\*/\s+(CUDA_ERROR_\w+)\s+= (\d+)`).FindAllStringSubmatch(text, -1)
	if len(fatal) == 0 {
		t.Fatal("found no such errors in cuda.h")
	}
	for _, m := range fatal {
		code, err := strconv.Atoi(m[2])
		if err != nil || !errors.Is(&driver.Error{Code: code}, driver.ErrContextLost) {
			t.Errorf("%s is not reported as a lost context", m[1])
		}
	}
}
