// Package recipes tests what users drop into their CI: the GitHub Action, the templates and the hook.
package recipes
