package scenarios

import (
	"testing"

	"github.com/nodedrain/nodedrain/integration/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
