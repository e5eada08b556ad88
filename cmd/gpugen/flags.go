package main

import (
	"flag"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/gpugen/gpugen/gen"
	"github.com/gpugen/gpugen/internal/sm"
)

// sourceFlags declares the flags that decide the generated source. One that is not given leaves its field zero.
func sourceFlags(flags *flag.FlagSet) *gen.Config {
	config := new(gen.Config)
	flags.StringVar(&config.Tags, "tags", "", "build `tags`, separated by commas")
	positiveFlag(flags, &config.MaxBlockSize, "max-block", "the most `threads` in a block of a push program, and the value of arr.MaxBlockSize", gen.DefaultMaxBlockSize)
	positiveFlag(flags, &config.MaxSharedBytes, "max-shared", "the most `bytes` of shared memory in a block, and the value of arr.MaxSharedBytes", gen.DefaultMaxSharedBytes)
	return config
}

// configFlags adds the flags for NVRTC.
func configFlags(flags *flag.FlagSet) *gen.Config {
	config := sourceFlags(flags)
	flags.Func("arch", "compile for this `list` of compute capabilities (default 75,90, and for kernels that use tensor cores 75,80,90,90a)", func(list string) (err error) {
		config.Architectures, err = parseArchitectures(list)
		return err
	})
	flags.BoolVar(&config.SkipPTX, "no-ptx", false, "do not run NVRTC")
	flags.Func("nvrtc-timeout", fmt.Sprintf("stop NVRTC after this `time` on one kernel (default %v)", gen.DefaultNVRTCTimeout), func(text string) (err error) {
		if config.NVRTCTimeout, err = time.ParseDuration(text); err != nil || config.NVRTCTimeout <= 0 {
			return usageError("want a positive time, such as 90s or 10m")
		}
		return nil
	})
	return config
}

func positiveFlag(flags *flag.FlagSet, target *int, name, usage string, byDefault int) {
	flags.Func(name, fmt.Sprintf("%s (default %d)", usage, byDefault), func(text string) (err error) {
		if *target, err = strconv.Atoi(text); err != nil || *target <= 0 {
			return usageError("want a positive number")
		}
		return nil
	})
}

func parseArchitectures(list string) ([]int, error) {
	var archs []int
	for name := range strings.SplitSeq(list, ",") {
		arch, err := sm.Parse(strings.TrimSpace(name))
		if err != nil {
			return nil, usageError("want compute capabilities such as 75,90,90a")
		}
		archs = append(archs, int(arch))
	}
	return archs, nil
}
