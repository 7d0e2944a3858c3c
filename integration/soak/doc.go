// Package soak puts the service under mixed load on three machines while links,
// servers and the service itself fail, and checks every answer against a model.
// CI runs a short form; `make soak` runs the full one.
package soak
