package names

// The component "webhook".
const (
	// Webhook names its Service, Secret, ValidatingWebhookConfiguration, roles and the Secret's admission policy.
	Webhook = "nodedrain-webhook"
	// WebhookProbe is the name of no pod. The webhook refuses a dry run of its eviction, to show that it was called.
	WebhookProbe = "nodedrain-webhook-probe"
	// WebhookProbeCause is the type of that refusal's cause.
	WebhookProbeCause = "NodedrainProbe"
)

// WebhookHost is the name that the API server expects in the webhook's certificate.
func WebhookHost(namespace string) string { return Webhook + "." + namespace + ".svc" }
