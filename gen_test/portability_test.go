package e2e

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

const example = "../example/dot"

// goCommand runs the go command without cgo, for a target such as "linux/amd64".
func goCommand(t *testing.T, target string, args ...string) string {
	t.Helper()
	system, arch, _ := strings.Cut(target, "/")
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return string(out)
}

func TestProgramCrossBuilds(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles the standard library for each target")
	}
	for _, target := range []string{"linux/arm64", "windows/amd64", "darwin/arm64", "js/wasm"} {
		t.Run(target, func(t *testing.T) {
			t.Parallel()
			goCommand(t, target, "build", "-gcflags=all=-N -l -dwarf=false", "-o", filepath.Join(t.TempDir(), "dot"), example)
		})
	}
}

func TestProgramIsStaticWithoutCUDA(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the runtime afresh")
	}
	t.Parallel()
	binary := filepath.Join(t.TempDir(), "dot")
	goCommand(t, "linux/"+runtime.GOARCH, "build", "-tags=gpugen_nocuda", "-o", binary, example)
	file, err := elf.Open(binary)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP || segment.Type == elf.PT_DYNAMIC {
			t.Errorf("the program has a %v segment", segment.Type)
		}
	}
}

func TestProgramDoesNotLinkTheCompiler(t *testing.T) {
	t.Parallel()
	linked := goCommand(t, "linux/amd64", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", example)
	for path := range strings.FieldsSeq(linked) {
		folder, ours := strings.CutPrefix(path, "github.com/gpugen/gpugen/")
		top, _, _ := strings.Cut(folder, "/")
		allowed := ours && (top == "rt" || top == "internal" || top == "example") ||
			strings.HasPrefix(path, "github.com/ebitengine/purego") || path == "golang.org/x/sys/cpu"
		if !allowed {
			t.Errorf("the program links %s", path)
		}
	}
}
