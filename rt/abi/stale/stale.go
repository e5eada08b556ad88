// Package stale is what the generated test calls. It is not for hand-written code.
//
// It needs only the standard library, and only tests link it.
package stale

import (
	"go/build"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/gpugen/gpugen/internal/fingerprint"
)

// T is the part of testing.T that [Test] needs.
type T interface {
	Helper()
	Errorf(format string, args ...any)
	Skipf(format string, args ...any)
}

// startDir is the package's folder under go test. A TestMain may leave it.
var startDir, _ = os.Getwd()

// Test fails for each change to the package's kernels since they were generated. It skips where the source is absent.
func Test(t T) {
	t.Helper()
	folder, err := fingerprint.Read(startDir)
	if err != nil || !folder.IsGenerated() {
		t.Skipf("the package's source cannot be read in %s", startDir)
		return
	}
	context := thisBuild()
	built := func(file string) bool {
		match, _ := context.MatchFile(startDir, file) // the go command has refused what gives an error
		return match
	}
	for _, change := range folder.Changes(built) {
		t.Errorf("%s: %s; run go generate", change.Position, change.Cause)
	}
}

// thisBuild chooses files as the go command did for the running binary.
func thisBuild() build.Context {
	context := build.Default
	context.GOOS, context.GOARCH = runtime.GOOS, runtime.GOARCH
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return context
	}
	for _, setting := range info.Settings {
		switch setting.Key {
		case "-tags":
			context.BuildTags = append(context.BuildTags, strings.Split(setting.Value, ",")...)
		case "-race", "-msan", "-asan":
			context.BuildTags = append(context.BuildTags, setting.Key[1:])
		case "CGO_ENABLED":
			context.CgoEnabled = setting.Value == "1"
		}
	}
	return context
}
