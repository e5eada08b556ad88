package analysis

import (
	"go/types"

	"github.com/gpugen/gpugen/internal/intrinsic"
)

// F32Path is the import path of the float32 maths package.
const F32Path = intrinsic.F32Path

// IsIntrinsic reports whether f maps to a device function.
func IsIntrinsic(f *types.Func) bool {
	return inIntrinsicPackage(f) && intrinsic.Lookup(f.FullName()) != nil
}

// inIntrinsicPackage reports whether obj is of a package whose functions are either intrinsics or refused.
func inIntrinsicPackage(obj types.Object) bool {
	return obj.Pkg() != nil && intrinsic.InPackage(obj.Pkg().Path())
}

// hasFloat32Twin reports whether package f32 has a function of this name.
func hasFloat32Twin(name string) bool { return intrinsic.Lookup(F32Path+"."+name) != nil }
