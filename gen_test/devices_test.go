package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gpugen/gpugen/gen_test/internal/workspace"
	"github.com/gpugen/gpugen/internal/testenv"
)

func newWorkspace(t *testing.T, name string) *workspace.Workspace {
	t.Helper()
	dir := t.TempDir()
	if *keep != "" {
		dir = filepath.Join(*keep, name)
		must(t, os.RemoveAll(dir))
	}
	w, err := workspace.New(dir)
	must(t, err)
	w.NoInlining = true
	if device := devices(false)[0]; device != "reference" && device != "cpu" && !strings.HasPrefix(device, "emulator") {
		w.Architectures = architectures
	}
	return w
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var namedDevice = os.Getenv("GPUGEN_DEVICE")

// devices returns the device that the environment names, or else those that need no GPU.
// The emulator is optional, since it takes a third of a second to build each entry point.
func devices(withEmulator bool) []string {
	switch {
	case namedDevice != "":
		return []string{namedDevice}
	case withEmulator:
		return []string{"reference", "cpu", "emulator"}
	}
	return []string{"reference", "cpu"}
}

// runOnDevices runs a test binary in a subtest for each device.
func runOnDevices(t *testing.T, w *workspace.Workspace, devices []string, binary string, flags ...string) {
	for _, device := range devices {
		t.Run(device, func(t *testing.T) {
			t.Parallel()
			if strings.HasPrefix(device, "emulator") {
				testenv.NeedCXX(t)
			}
			cmd := exec.CommandContext(t.Context(), binary, append(inheritedFlags(t, device), flags...)...)
			cmd.Dir = filepath.Dir(binary)
			cmd.Env = append([]string{testenv.VectorsVariable + "=" + w.VectorsDir()}, os.Environ()...)
			cmd.Env = append(cmd.Env, "GPUGEN_DEVICE="+device)
			cmd.WaitDelay = time.Second // an emulator that is still busy holds the output open
			out, err := cmd.CombinedOutput()
			if err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			t.Logf("\n%s", out)
		})
	}
}

func inheritedFlags(t *testing.T, device string) []string {
	var flags []string
	if testing.Short() || device != "cpu" && namedDevice == "" {
		flags = append(flags, "-test.short")
	}
	if testing.Verbose() {
		flags = append(flags, "-test.v")
	}
	if deadline, ok := t.Deadline(); ok {
		// Sooner than this test's own, so that the stacks shown are those of the test that hangs.
		flags = append(flags, "-test.timeout="+(time.Until(deadline)*9/10).String())
	}
	return flags
}
