// Package models tests the built binary against each model API.
package models
