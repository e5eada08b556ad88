package bundle

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpugen/gpugen/internal/sm"
)

// A Bundle is the compiled code of one package.
//
// Its encoding is the magic string, then the format version and the number of images as uvarints,
// then for each image its architecture as a uvarint and its kernel, key, PTX and machine code,
// each after its length as a uvarint. The last two are compressed with zlib. Version 1 has no machine code.
type Bundle []Image

const (
	// The NUL makes git treat the file as binary, and so leave its line endings alone.
	magic         = "gpugen PTX bundle\x00"
	formatVersion = 2
	maxArch       = 1 << 16
)

var errDamaged = errors.New("the PTX bundle is damaged; run go generate again")

// Recognize reports whether data is empty or starts as a bundle of any version does.
func Recognize(data string) bool {
	return data == "" || strings.HasPrefix(data, magic)
}

// Encode returns the bundle's bytes, which do not depend on the order of its images.
func (b Bundle) Encode() []byte {
	data := binary.AppendUvarint([]byte(magic), formatVersion)
	data = binary.AppendUvarint(data, uint64(len(b)))
	for _, image := range slices.SortedStableFunc(slices.Values(b), compareImages) {
		data = binary.AppendUvarint(data, uint64(image.Arch))
		for _, field := range []string{image.Kernel, image.Key, image.ptx, image.cubin} {
			data = append(binary.AppendUvarint(data, uint64(len(field))), field...)
		}
	}
	return data
}

func compareImages(a, b Image) int {
	return cmp.Or(cmp.Compare(a.Kernel, b.Kernel), sm.Compare(a.Arch, b.Arch), cmp.Compare(a.Key, b.Key))
}

// Decode reads a bundle without copying or decompressing its PTX. No data is an empty bundle.
func Decode(data string) (Bundle, error) {
	if data == "" {
		return nil, nil
	}
	rest, ok := strings.CutPrefix(data, magic)
	if !ok {
		return nil, errDamaged
	}
	d := decoder{rest: rest}
	version := d.number()
	if !d.failed && (version < 1 || version > formatVersion) {
		return nil, fmt.Errorf("the PTX bundle has format %d, but this gpugen reads formats up to %d; upgrade gpugen or run go generate again", version, formatVersion)
	}
	var b Bundle
	for count := d.number(); count > 0 && !d.failed; count-- {
		b = append(b, d.image(version))
	}
	if d.failed || d.rest != "" {
		return nil, errDamaged
	}
	return b, nil
}

// Find returns the image of exactly this kernel, source and architecture.
func (b Bundle) Find(kernel, key string, arch sm.Arch) (Image, bool) {
	for _, image := range b {
		if image.Kernel == kernel && image.Key == key && image.Arch == arch {
			return image, true
		}
	}
	return Image{}, false
}

// Best returns the image of the newest architecture that runs on a device of the given compute capability.
func (b Bundle) Best(kernel, key string, capability int) (best Image, found bool) {
	for _, image := range b {
		if image.Kernel == kernel && image.Key == key && image.Arch.RunsOn(capability) && (!found || sm.Compare(image.Arch, best.Arch) > 0) {
			best, found = image, true
		}
	}
	return best, found
}

// A decoder yields zero values once it has failed.
type decoder struct {
	rest   string
	failed bool
}

func (d *decoder) image(version uint64) Image {
	arch := d.number()
	d.failed = d.failed || arch > maxArch
	image := Image{Arch: sm.Arch(arch), Kernel: d.text(), Key: d.text(), ptx: d.text()}
	if version > 1 {
		image.cubin = d.text()
	}
	return image
}

func (d *decoder) number() uint64 {
	value, size := binary.Uvarint([]byte(d.rest[:min(len(d.rest), binary.MaxVarintLen64)]))
	if d.failed = d.failed || size <= 0; d.failed {
		return 0
	}
	d.rest = d.rest[size:]
	return value
}

func (d *decoder) text() string {
	size := d.number()
	if d.failed = d.failed || size > uint64(len(d.rest)); d.failed {
		return ""
	}
	text := d.rest[:size]
	d.rest = d.rest[size:]
	return text
}
