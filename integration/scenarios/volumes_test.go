package scenarios

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

func TestDrainedWaitsForTheMovedPodsVolumes(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: []*corev1.Node{fixture.Node("n1", fixture.TakesVolumes()), fixture.Node("n2")}})
	givenVolumes(s, "data", "wal", "logs")
	many := fixture.Volume("shared", corev1.ReadWriteMany)
	s.Given(many, fixture.Claim(many))
	s.Given(
		fixture.StatefulSet("db", 1, fixture.On("n1"), fixture.Mounts("data"), fixture.Mounts("wal"), fixture.Mounts("shared")),
		fixture.DaemonSet("shipper", fixture.Selects(corev1.LabelHostname, "n1"), fixture.Mounts("shared"), fixture.Mounts("logs")),
	)
	data, wal, shared := attach(t, s, "data"), attach(t, s, "wal"), attach(t, s, "shared")
	attach(t, s, "logs")
	s.Desire("drain", "n1")

	s.AwaitReason("n1", v1.PhaseDraining, v1.ReasonDetaching)
	s.AwaitMessage("n1", "2 volumes are still attached: data, wal.")
	detach(s, data)
	patchAttachment(t, s, wal, `{"status": {"detachError": {"message": "the disk is busy"}}}`)
	s.AwaitMessage("n1", "1 volume is still attached: wal (the disk is busy).")
	s.Keeps("n1 is not drained", func() bool { return !s.Is("n1", v1.ConditionDrained) })

	detach(s, wal)
	s.AwaitApplied("n1", "drain")
	assert.Nil(t, harness.Get(s, shared).DeletionTimestamp, "a pod that stays still has it")
	assert.Equal(t, map[string]int{"db": 0, "shipper": 1}, s.FewestReady())
}

func TestAVolumeOnAnUnreachableNodeIsUnconfirmed(t *testing.T) {
	s := harness.Start(t, harness.Setup{Nodes: []*corev1.Node{fixture.Node("n1", fixture.TakesVolumes()), fixture.Node("n2")}})
	givenVolumes(s, "stranded")
	s.Given(fixture.StatefulSet("db", 1, fixture.On("n1"), fixture.Mounts("stranded")))
	attach(t, s, "stranded")
	request := midDrain(s)
	s.AwaitReason("n1", v1.PhaseDraining, v1.ReasonDetaching)

	require.NoError(t, s.Cluster.MakeUnreachable(t.Context(), "n1"))
	assert.Contains(t, s.AwaitReason("n1", v1.PhaseDraining, v1.ReasonUnconfirmed).Status.Message, "still attached: stranded")

	s.Patch(request, `{"spec": {"acceptUnconfirmed": true}}`)
	s.AwaitRequest(request, v1.RequestSucceeded)
	assert.Equal(t, map[string]int{"db": 0}, s.FewestReady())
}

func givenVolumes(s *harness.Scenario, names ...string) {
	for _, name := range names {
		volume := fixture.Volume(name, corev1.ReadWriteOnce)
		s.Given(volume, fixture.Claim(volume))
	}
}

// attach does a CSI attacher's part, once Kubernetes' own controller has asked for the volume.
func attach(t *testing.T, s *harness.Scenario, volume string) (attachment *storagev1.VolumeAttachment) {
	t.Helper()
	s.Await("an attachment of "+volume, func() bool {
		list, err := s.Cluster.Client.StorageV1().VolumeAttachments().List(t.Context(), metav1.ListOptions{})
		require.NoError(t, err)
		return slices.ContainsFunc(list.Items, func(each storagev1.VolumeAttachment) bool {
			attachment = &each
			return *each.Spec.Source.PersistentVolumeName == volume
		})
	})
	s.Patch(attachment, `{"metadata": {"finalizers": ["example.com/attacher"]}}`)
	patchAttachment(t, s, attachment, `{"status": {"attached": true}}`)
	return attachment
}

// detach does the attacher's part, once the controller has asked for that.
func detach(s *harness.Scenario, attachment *storagev1.VolumeAttachment) {
	s.Await("a request to detach", func() bool { return harness.Get(s, attachment).DeletionTimestamp != nil })
	s.Patch(attachment, `{"metadata": {"finalizers": null}}`)
}

func patchAttachment(t *testing.T, s *harness.Scenario, attachment *storagev1.VolumeAttachment, status string) {
	t.Helper()
	_, err := s.Cluster.Client.StorageV1().VolumeAttachments().
		Patch(t.Context(), attachment.Name, types.MergePatchType, []byte(status), metav1.PatchOptions{}, "status")
	require.NoError(t, err)
}
