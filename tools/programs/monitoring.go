package programs

import "context"

// Promtool returns the path of promtool, which conda-forge's package of Prometheus leaves out.
func Promtool(ctx context.Context) (string, error) {
	return tool{name: "promtool", module: "prometheus", takes: "several minutes"}.path(ctx)
}

// Alertmanager returns the path of alertmanager.
func Alertmanager(ctx context.Context) (string, error) {
	return tool{name: "alertmanager", takes: "about 2 minutes"}.path(ctx)
}
