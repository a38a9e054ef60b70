package health

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/google/cel-go/cel"
	celenv "k8s.io/apiserver/pkg/cel/environment"

	"github.com/nodedrain/nodedrain/internal/text"
)

// maxQuoted bounds an expression, or CEL's words about one, in a message.
const maxQuoted = 300

// environment has Kubernetes' own libraries, and its limit on the cost of one evaluation.
var environment = sync.OnceValues(func() (*cel.Env, error) {
	base := celenv.MustBaseEnvSet(celenv.DefaultCompatibilityVersion()).StoredExpressionsEnv()
	return base.Extend(cel.Variable("object", cel.DynType), cel.Variable("lastReturn", cel.TimestampType))
})

type expression struct{ cel.Program }

// compile says in its error where the source is wrong.
func compile(source string) (expression, error) {
	env, err := environment()
	if err != nil {
		return expression{}, err
	}
	tree, issues := env.Compile(source)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return expression{}, fmt.Errorf("at line %d, column %d: %s", first.Location.Line(), first.Location.Column()+1, text.Line(first.Message, maxQuoted))
	}
	if result := tree.OutputType(); !result.IsExactType(cel.BoolType) && !result.IsExactType(cel.DynType) {
		return expression{}, fmt.Errorf("its result is of type %s, and not true or false", result)
	}
	program, err := env.Program(tree, cel.InterruptCheckFrequency(100))
	return expression{program}, err
}

func (e expression) isTrueOf(ctx context.Context, object map[string]any, lastReturn time.Time) (bool, error) {
	value, _, err := e.ContextEval(ctx, map[string]any{"object": object, "lastReturn": lastReturn})
	if err != nil {
		return false, err
	}
	result, ok := value.Value().(bool)
	if !ok {
		return false, fmt.Errorf("its result is of type %s, and not true or false", value.Type().TypeName())
	}
	return result, nil
}
