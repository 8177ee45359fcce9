// Package model holds the model test: a careless user drives a driftgate binary through seeded
// histories of real git repositories, and an oracle checks that every green is true.
//
// It imports nothing of the product. Start with the table in actions_test.go, which a new
// command joins, and with oracle_test.go, which says what a green promises.
package model
