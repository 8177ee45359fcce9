// Package dropin holds the GitHub Action's script, and the tests of everything that users drop into their CI.
package dropin
