// Package simtest crashes the real engine, and holds it to a reference model. It has
// only tests; docs/proof.md says what they simulate and how to replay a failure.
package simtest
