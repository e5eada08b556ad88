// Package memory decides where a kernel's arrays live, and for how long.
//
// Before it, arrays are values: an update gives a new array, and leaves the one that it starts from
// as it was. After [UpdateInPlace], an update overwrites its argument, and launches must keep their
// order. [WriteIntoResults] then aims allocations at the caller's destinations, and [MarkLifetimes]
// ends the others. Each pass may leave dead code behind. Start reading at [UpdateInPlace].
package memory
