package nvrtc

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

const onWindows = runtime.GOOS == "windows"

// candidates lists the libraries to try, in order: what the environment points at, then the usual places.
func candidates(getenv func(string) string) []string {
	var paths []string
	for _, folder := range chosenFolders(getenv) {
		paths = append(paths, librariesIn(folder)...)
	}
	if !onWindows {
		// A bare name asks the system's loader. On Windows it would search the working directory too.
		paths = append(paths, libraryNames()...)
	}
	for _, folder := range usualFolders(getenv) {
		paths = append(paths, librariesIn(folder)...)
	}
	return paths
}

// libraryNames has the older release first, because more drivers load its machine code.
func libraryNames() []string {
	if onWindows {
		return []string{"nvrtc64_120_0.dll", "nvrtc64_130_0.dll"}
	}
	return []string{"libnvrtc.so.12", "libnvrtc.so.13", "libnvrtc.so"}
}

func chosenFolders(getenv func(string) string) []string {
	var folders []string
	for _, variable := range []string{"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CONDA_PREFIX", "VIRTUAL_ENV"} {
		if prefix := getenv(variable); prefix != "" {
			folders = append(folders, foldersUnder(prefix)...)
		}
	}
	return folders
}

func usualFolders(getenv func(string) string) []string {
	if onWindows {
		return slices.DeleteFunc(filepath.SplitList(getenv("PATH")), func(folder string) bool { return !filepath.IsAbs(folder) })
	}
	versioned, _ := filepath.Glob("/usr/local/cuda-*") // the pattern is well formed
	prefixes := slices.Concat([]string{"/usr/local/cuda", "/opt/cuda"}, versioned, []string{"/opt/conda", "/usr/local", "/usr"})
	if home := getenv("HOME"); home != "" {
		prefixes = append(prefixes, filepath.Join(home, ".local"))
	}
	var folders []string
	for _, prefix := range prefixes {
		folders = append(folders, foldersUnder(prefix)...)
	}
	return folders
}

// layouts says where a toolkit, a conda environment and pip keep libraries under their prefix.
var layouts = []string{
	"lib64", "lib", "targets/*/lib", "bin", "bin/x64", "Library/bin", "Library/bin/x64",
	"lib/python3*/*-packages/nvidia/cuda_nvrtc/lib", "lib/python3*/*-packages/nvidia/cu13/lib",
	"Lib/site-packages/nvidia/cuda_nvrtc/bin", "Lib/site-packages/nvidia/cu13/bin/*",
}

func foldersUnder(prefix string) []string {
	var folders []string
	for _, layout := range layouts {
		matches, _ := fs.Glob(os.DirFS(prefix), layout) // the patterns are well formed
		for _, match := range matches {
			folders = append(folders, filepath.Join(prefix, match))
		}
	}
	return folders
}

func librariesIn(folder string) []string {
	var paths []string
	for _, name := range libraryNames() {
		if path := filepath.Join(folder, name); isFile(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// builtinsBeside returns the builtins library in the folder of the library at path, or "".
func builtinsBeside(path string, major, minor int) string {
	name := fmt.Sprintf("libnvrtc-builtins.so.%d.%d", major, minor)
	if onWindows {
		name = fmt.Sprintf("nvrtc-builtins64_%d%d.dll", major, minor)
	}
	if filepath.Base(path) == path {
		return ""
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	builtins, err := filepath.Abs(filepath.Join(filepath.Dir(path), name))
	if err != nil || !isFile(builtins) {
		return ""
	}
	return builtins
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
