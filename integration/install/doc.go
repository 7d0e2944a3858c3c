// Package install tests the ways in which people get the plugin, outside this checkout.
package install
