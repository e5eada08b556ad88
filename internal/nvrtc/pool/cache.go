package pool

import (
	"compress/gzip"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gpugen/gpugen/internal/nvrtc"
)

// An entry that is not used for this long is removed.
const entryLifetime = 7 * 24 * time.Hour

// entryFormat changes with what an entry holds, since other releases of gpugen share the folder.
const entryFormat = 2

// A cache is a folder with a file for each result. It only saves time, so where it cannot be used, NVRTC runs.
type cache struct{ dir string }

func userCache() (cache, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return cache{}, err
	}
	c := cache{filepath.Join(dir, "gpugen", "nvrtc")}
	c.trim(time.Now())
	return c, os.MkdirAll(c.dir, 0o777)
}

// cacheKey has the library's size and time because a patch release reports the same version.
func cacheKey(c *nvrtc.Compiler, r nvrtc.Request) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%d %q %s %q\n", entryFormat, c.Path, c.Version(), c.Options(r))
	if library, err := os.Stat(c.Path); err == nil {
		fmt.Fprintln(hash, library.Size(), library.ModTime().UnixNano())
	}
	fmt.Fprint(hash, r.Source)
	return hex.EncodeToString(hash.Sum(nil))
}

func (c cache) get(key string) (result nvrtc.Result, ok bool) {
	path := filepath.Join(c.dir, key)
	file, err := os.Open(path)
	if err != nil {
		return result, false
	}
	defer file.Close()
	r, err := gzip.NewReader(file)
	if err != nil || gob.NewDecoder(r).Decode(&result) != nil {
		return result, false
	}
	_ = os.Chtimes(path, time.Time{}, time.Now())
	_, err = io.Copy(io.Discard, r) // verifies the checksum
	return result, err == nil
}

func (c cache) put(key string, result nvrtc.Result) {
	file, err := os.CreateTemp(c.dir, "new")
	if err != nil {
		return
	}
	w, _ := gzip.NewWriterLevel(file, gzip.BestSpeed) // the level is valid
	if errors.Join(gob.NewEncoder(w).Encode(result), w.Close(), file.Close()) != nil || os.Rename(file.Name(), filepath.Join(c.dir, key)) != nil {
		_ = os.Remove(file.Name())
	}
}

func (c cache) trim(now time.Time) {
	entries, _ := os.ReadDir(c.dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && now.Sub(info.ModTime()) > entryLifetime {
			_ = os.Remove(filepath.Join(c.dir, entry.Name()))
		}
	}
}
