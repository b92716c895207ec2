// Package verify proves a bake against a float64 reference on the CPU.
//
// The reference shares the parsed scene with the GPU path and nothing else, so
// a mistake on one side shows on the other. docs/verification.md derives the
// tolerances. Lengths are in the source's units unless a name says otherwise.
package verify
