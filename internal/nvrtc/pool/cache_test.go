package pool

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/gpugen/gpugen/internal/nvrtc"
)

func TestADamagedEntryIsAMiss(t *testing.T) {
	c, want := cache{t.TempDir()}, nvrtc.Result{RawPTX: "ptx", Log: "log"}
	c.put("key", want)
	if got, ok := c.get("key"); !ok || got.RawPTX != want.RawPTX || got.Log != want.Log {
		t.Fatalf("got %+v, %v", got, ok)
	}
	path := filepath.Join(c.dir, "key")
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for i := range data {
		data[i] ^= 1
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Fatal(err)
		}
		if got, ok := c.get("key"); ok && (got.RawPTX != want.RawPTX || got.Log != want.Log) {
			t.Errorf("with byte %d changed, got %+v", i, got)
		}
		data[i] ^= 1
	}
}

func TestOnlyUnusedEntriesExpire(t *testing.T) {
	c, now := cache{t.TempDir()}, time.Now()
	for _, key := range []string{"used", "unused"} {
		c.put(key, nvrtc.Result{RawPTX: key})
		if err := os.Chtimes(filepath.Join(c.dir, key), now, now.Add(-2*entryLifetime)); err != nil {
			t.Fatal(err)
		}
	}
	c.get("used")
	c.trim(now)
	for key, want := range map[string]bool{"used": true, "unused": false} {
		if _, kept := c.get(key); kept != want {
			t.Errorf("entry %s: kept = %v", key, kept)
		}
	}
}

func TestTheKeyTellsRequestsApart(t *testing.T) {
	old, recent := &nvrtc.Compiler{Major: 12}, &nvrtc.Compiler{Major: 13}
	keys := map[string]bool{}
	for _, key := range []string{
		cacheKey(old, nvrtc.Request{Source: "a", Arch: 75}),
		cacheKey(old, nvrtc.Request{Source: "b", Arch: 75}),
		cacheKey(old, nvrtc.Request{Source: "a", Arch: 90}),
		cacheKey(old, nvrtc.Request{Source: "a", Arch: 75, Stage: nvrtc.Assemble}),
		cacheKey(recent, nvrtc.Request{Source: "a", Arch: 75}),
		cacheKey(recent, nvrtc.Request{Source: "a", Arch: 75, Stage: nvrtc.Check}),
	} {
		if keys[key] {
			t.Errorf("request %d has an earlier one's key", len(keys))
		}
		keys[key] = true
	}
}
