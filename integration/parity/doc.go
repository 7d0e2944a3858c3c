// Package parity tests the plugin in real DeepSeek Harness (DSH) against real sshd.
//
// Stock DSH is the oracle. A script drives two agents in step: stock DSH on one
// test machine, and DSH with the plugin on a client that reaches an identical
// machine over SSH. All that the two models are shown must be equal, and so must
// the two machines' files afterwards. What has no counterpart in stock DSH, such
// as a deleted machine, is tested on the plugin alone.
package parity
