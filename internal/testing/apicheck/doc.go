// Package apicheck holds the test that keeps the exported Go API from breaking.
package apicheck
