// Package karpenter runs nodedrain beside Karpenter's real controller. `make karpenter` runs it.
package karpenter
