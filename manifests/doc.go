// Package manifests has only tests. They hold the Helm chart and the kustomize manifests equal.
package manifests
