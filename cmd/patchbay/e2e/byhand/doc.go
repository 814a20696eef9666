// Package byhand tests Catalog, Traffic and Servers in the built binary, on a
// terminal, against real servers and with no model.
package byhand
