// Package output writes the examples' files without losing any.
package output

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Check refuses a path that is the input, or whose extension promises another format than the one
// with the given extensions. Call it before the work, so that a mistake costs no time.
func Check(path, input string, extensions ...string) error {
	to, toErr := os.Stat(path)
	from, fromErr := os.Stat(input)
	if toErr == nil && fromErr == nil && to.Mode().IsRegular() && os.SameFile(to, from) {
		return fmt.Errorf("%s is the input, which would be lost; name another file with -o", path)
	}
	if extension := strings.ToLower(filepath.Ext(path)); extension != "" && !slices.Contains(extensions, extension) {
		return fmt.Errorf("%s would not hold what its name says; end it in %s", path, strings.Join(extensions, " or "))
	}
	return nil
}

// Write replaces the file at path in one step, so that a failure leaves the old one.
func Write(path string, data []byte) error {
	old, err := os.Stat(path)
	exists := err == nil
	if exists && !old.Mode().IsRegular() {
		return os.WriteFile(path, data, 0o666) // a pipe or a device
	}
	target := path
	if exists {
		if target, err = writableTarget(path); err != nil {
			return err
		}
	}
	temporary := filepath.Join(filepath.Dir(target), "."+rand.Text())
	defer os.Remove(temporary)
	err = os.WriteFile(temporary, data, 0o666)
	if err == nil && exists {
		err = os.Chmod(temporary, old.Mode().Perm())
	}
	if err == nil {
		err = os.Rename(temporary, target)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	return nil
}

// writableTarget follows links. It asks for leave to write, which a rename would not.
func writableTarget(path string) (string, error) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return "", err
	}
	if err := file.Close(); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}
