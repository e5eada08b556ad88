package nvrtc

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func environment(values map[string]string) func(string) string {
	return func(name string) string { return values[name] }
}

func fakeLibrary(t *testing.T, folder string) string {
	t.Helper()
	path := filepath.Join(folder, libraryNames()[0])
	if err := errors.Join(os.MkdirAll(folder, 0o777), os.WriteFile(path, []byte("not a library"), 0o666)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSearchTriesToolkitThenCondaThenPip(t *testing.T) {
	toolkit, conda, venv := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "env [1]")
	want := []string{
		fakeLibrary(t, filepath.Join(toolkit, "lib64")),
		fakeLibrary(t, filepath.Join(conda, "targets/x86_64-linux/lib")),
		fakeLibrary(t, filepath.Join(conda, "Library/bin/x64")),
		fakeLibrary(t, filepath.Join(venv, "lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib")),
	}
	got := candidates(environment(map[string]string{"CUDA_HOME": toolkit, "CONDA_PREFIX": conda, "VIRTUAL_ENV": venv}))
	if len(got) < len(want) || !slices.Equal(got[:len(want)], want) {
		t.Errorf("got %q, want it to start with %q", got, want)
	}
}

func TestOffHidesNVRTC(t *testing.T) {
	if _, err := find(environment(map[string]string{PathVariable: "off"})); !errors.Is(err, ErrUnavailable) {
		t.Errorf("got %v", err)
	}
}

func TestANamedLibraryThatFailsIsNotMereAbsence(t *testing.T) {
	if errUnsupported != nil {
		t.Skip(errUnsupported)
	}
	path := fakeLibrary(t, t.TempDir())
	_, err := find(environment(map[string]string{PathVariable: path}))
	if err == nil || errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v", err)
	}
}

func TestUsageKeepsEntriesApart(t *testing.T) {
	got := parseUsage(`ptxas info    : 0 bytes gmem
ptxas info    : Compiling entry function 'a' for 'sm_90'
ptxas info    : Function properties for a
ptxas         .     24 bytes stack frame, 8 bytes spill stores, 12 bytes spill loads
ptxas info    : Used 255 registers, used 0 barriers
ptxas info    : Function properties for helper
ptxas         .     1 bytes stack frame, 1 bytes spill stores, 1 bytes spill loads
ptxas info    : Compiling entry function 'b' for 'sm_90'
ptxas info    : Used 10 registers, used 1 barriers, 128 bytes smem`)
	want := []Usage{
		{Entry: "a", Registers: 255, StackBytes: 24, SpillStores: 8, SpillLoads: 12},
		{Entry: "b", Registers: 10, SharedBytes: 128},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
