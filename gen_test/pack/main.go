// Pack leaves the end-to-end tests in a folder, as compressed binaries with PTX and a script that
// runs them on a GPU machine without Go.
//
//	go run ./gen_test/pack [-o folder] [-arch 90a] [-gorgonia] [cases | suite | ./package]...
//
// With no names it packs the cases and every suite. A name that starts with ./ is a package of the
// repository, whose tests must need no files.
package main

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/gpugen/gpugen/gen_test/internal/workspace"
	"github.com/gpugen/gpugen/internal/nvrtc"
	"github.com/gpugen/gpugen/internal/sm"
)

//go:embed run.sh
var runScript []byte

func main() {
	out := flag.String("o", "build/gpu-tests", "the `folder` to write to")
	arch := flag.String("arch", "90a", "the `architecture` to compile for")
	gorgonia := flag.Bool("gorgonia", false, "link rt/gorgonia into the cases and suites, for GPUGEN_DEVICE=gorgonia")
	flag.Parse()
	if err := run(*out, *arch, *gorgonia, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "pack:", err)
		os.Exit(1)
	}
}

func run(out string, archName string, gorgonia bool, names []string) error {
	arch, err := sm.Parse(archName)
	if err != nil {
		return err
	}
	if _, err := nvrtc.Load(); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "gpugen-pack")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	w, err := workspace.New(dir)
	if err != nil {
		return err
	}
	w.Architectures = []int{int(arch)}
	if gorgonia {
		if err := w.LinkGorgonia(); err != nil {
			return err
		}
	}
	if len(names) == 0 {
		if names, err = w.Suites(); err != nil {
			return err
		}
		names = append(names, workspace.CasesDir)
	}
	if err := prepare(out, w); err != nil {
		return err
	}
	var failures []error
	for _, name := range names {
		if err := pack(out, w, name); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", name, err))
		}
	}
	return errors.Join(failures...)
}

// prepare removes the binaries of an earlier run, which would pass for new, and writes the rest.
func prepare(out string, w *workspace.Workspace) error {
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	entries, err := os.ReadDir(out)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), packedSuffix) {
			err = errors.Join(err, os.Remove(filepath.Join(out, entry.Name())))
		}
	}
	return errors.Join(err, copyVectors(filepath.Join(out, "vectors"), w.VectorsDir()),
		os.WriteFile(filepath.Join(out, "run.sh"), runScript, 0o777))
}

func copyVectors(to, from string) error {
	entries, err := os.ReadDir(from)
	if os.IsNotExist(err) {
		fmt.Println("no outside test vectors in", from)
		return nil
	}
	if err := errors.Join(err, os.MkdirAll(to, 0o777)); err != nil {
		return err
	}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(from, entry.Name()))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(to, entry.Name()), data, 0o666); err != nil {
			return err
		}
	}
	return nil
}

const packedSuffix = ".test.gz"

func pack(out string, w *workspace.Workspace, name string) error {
	binary, err := build(w, name)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(binary)
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	if _, err := zipper.Write(data); err != nil {
		return err
	}
	if err := zipper.Close(); err != nil {
		return err
	}
	file := filepath.Join(out, strings.ReplaceAll(path.Clean(name), "/", "_")+packedSuffix)
	fmt.Printf("%s: %.1f MB\n", file, float64(packed.Len())/1e6)
	return os.WriteFile(file, packed.Bytes(), 0o666)
}

func build(w *workspace.Workspace, name string) (binary string, err error) {
	switch {
	case strings.HasPrefix(name, "./"):
		return w.BuildFromRepo(name)
	case name == workspace.CasesDir:
		return buildCases(w)
	}
	if err := generate(w, name); err != nil {
		return "", err
	}
	return w.Build(name)
}

func buildCases(w *workspace.Workspace) (string, error) {
	names, err := w.CaseNames()
	if err != nil {
		return "", err
	}
	var cases []*workspace.Case
	var dirs []string
	for _, name := range names {
		c, err := w.AddCase(name)
		if err != nil {
			return "", err
		}
		if !c.Refused {
			cases, dirs = append(cases, c), append(dirs, c.Dir())
		}
	}
	if err := generate(w, dirs...); err != nil {
		return "", err
	}
	return w.BuildCases(cases)
}

func generate(w *workspace.Workspace, dirs ...string) error {
	outcomes, err := w.Generate(dirs...)
	if err != nil {
		return err
	}
	for _, dir := range dirs {
		if outcomes[dir].Refused {
			return fmt.Errorf("the generator refuses %s:\n%s", dir, outcomes[dir].Diagnostics)
		}
	}
	return nil
}
