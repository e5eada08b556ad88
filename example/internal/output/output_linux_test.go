package output

import (
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// withOldFile moves to a folder that holds old.png, and link.png, which leads to it.
func withOldFile(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, errors.Join(os.WriteFile("old.png", []byte("old"), 0o600), os.Symlink("old.png", "link.png")))
}

func holds(t *testing.T, want string) {
	t.Helper()
	got, err := os.ReadFile("old.png")
	info, statErr := os.Stat("old.png")
	entries, dirErr := os.ReadDir(".")
	must(t, errors.Join(err, statErr, dirErr))
	if string(got) != want || info.Mode() != 0o600 || len(entries) != 2 {
		t.Errorf("the file holds %q with mode %v, among %v; want %q, and nothing else changed", got, info.Mode(), entries, want)
	}
}

func TestCheck(t *testing.T) {
	withOldFile(t)
	for path, want := range map[string]string{
		"old.png": "is the input", "./old.png": "is the input", "link.png": "is the input", "new.jpg": "end it in .png",
		"new.png": "", "NEW.PNG": "", "new": "", os.DevNull: "",
	} {
		if err := Check(path, "old.png", ".png"); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got error %v, want %q", path, err, want)
		}
	}
}

func TestWriteKeepsLinksAndPermissions(t *testing.T) {
	withOldFile(t)
	must(t, Write("link.png", []byte("new")))
	holds(t, "new")
}

func TestFailedWriteLeavesTheOldFile(t *testing.T) {
	withOldFile(t)
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	const room = 1 << 20
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: room, Max: limit.Max}))
	err := Write("old.png", make([]byte, 2*room))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	if !errors.Is(err, syscall.EFBIG) || !strings.Contains(err.Error(), "old.png") {
		t.Errorf("got error %v", err)
	}
	holds(t, "old")
}
