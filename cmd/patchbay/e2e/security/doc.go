// Package security holds the two promises that span every command and front
// end of the built binary: no credential gets out, and nothing unapproved runs.
package security
