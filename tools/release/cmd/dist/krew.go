package main

import "sigs.k8s.io/yaml"

type object = map[string]any

// krewManifest tells krew, kubectl's plugin manager, which archive suits which platform.
func (r release) krewManifest(archives []archive) (file, error) {
	var platforms []object
	for _, a := range archives {
		platforms = append(platforms, object{
			"selector": object{"matchLabels": object{"os": a.platform.OS, "arch": a.platform.Arch}},
			"uri":      r.url + "/" + a.name,
			"sha256":   a.sha256(),
			"bin":      a.platform.Executable(plugin),
		})
	}
	content, err := yaml.Marshal(object{
		"apiVersion": "krew.googlecontainertools.github.com/v1alpha2",
		"kind":       "Plugin",
		"metadata":   object{"name": "nodedrain"},
		"spec": object{
			"version":          r.version,
			"shortDescription": "Drain nodes safely, and see what holds them up",
			"description":      "Checks what would block a drain, drains nodes one failure domain at a time, and explains what each waits for.",
			"caveats":          "check and explain work on any cluster. To drain, install nodedrain in the cluster too.",
			"platforms":        platforms,
		},
	})
	return file{name: krewFile, content: content}, err
}
