package scenarios

import (
	"testing"

	"github.com/nodedrain/nodedrain/integration/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
