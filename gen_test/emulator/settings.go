package emulator

import (
	"fmt"
	"os"
	"slices"
	"strconv"
)

// Settings choose the GPU that is emulated and the order in which its threads run.
type Settings struct {
	Seed     int  // GPUGEN_EMULATOR_SEED
	Resident int  // GPUGEN_EMULATOR_RESIDENT: how many blocks run at once
	Arch     int  // GPUGEN_EMULATOR_ARCH: the compute capability, 75, 80 or 90
	Lines    bool // GPUGEN_EMULATOR_LINES=1: errors name source lines, and builds take longer
}

// SettingsFromEnv returns the defaults, as changed by the environment.
func SettingsFromEnv() (Settings, error) {
	s := Settings{Seed: 1, Resident: 8, Arch: 90, Lines: os.Getenv("GPUGEN_EMULATOR_LINES") == "1"}
	for _, v := range []struct {
		name, want string
		value      *int
		valid      func(int) bool
	}{
		{"GPUGEN_EMULATOR_SEED", "a number that is not negative", &s.Seed, func(n int) bool { return n >= 0 }},
		{"GPUGEN_EMULATOR_RESIDENT", "1 to 256", &s.Resident, func(n int) bool { return 1 <= n && n <= 256 }},
		{"GPUGEN_EMULATOR_ARCH", "75, 80 or 90", &s.Arch, func(n int) bool { return slices.Contains([]int{75, 80, 90}, n) }},
	} {
		text := os.Getenv(v.name)
		if text == "" {
			continue
		}
		n, err := strconv.Atoi(text)
		if err != nil || !v.valid(n) {
			return Settings{}, fmt.Errorf("emulator: %s is %q, want %s", v.name, text, v.want)
		}
		*v.value = n
	}
	return s, nil
}

func (s Settings) machineArgs() []string {
	return []string{strconv.Itoa(s.Seed), strconv.Itoa(s.Resident)}
}
