// Package bench times the driftgate binary beside git, on generated repositories. It holds only benchmarks.
package bench
