package webhook

import (
	"crypto/subtle"
	"slices"
	"time"
)

const (
	// settle is the time that every API server gets to see a new authority, and every replica to see a new Secret.
	settle = 10 * time.Second
	// overlap is the time that every replica and API server gets to stop using the old identity.
	overlap = 5 * time.Minute
)

// A rotation is one replica's way from the identity that it has been serving to the one in the Secret:
//
//  1. The new authority joins the bundle, and the replica accepts both paths.
//  2. After settle, the replica serves the new certificate, and the API server is given the new path.
//  3. After overlap, the old authority leaves the bundle, and the old path is no longer accepted.
//
// The replicas do not have to agree on the step. None undoes a later step of another's.
type rotation struct {
	// stored is the Secret's identity, and serving the one in use. Both are nil until the Secret has been read.
	stored, serving *identity
	// formerPaths are still accepted.
	formerPaths []string
	// trustedSince is when this replica first saw the stored authority in the bundle, or zero.
	trustedSince time.Time
}

// A registration is the part of the webhook's configuration that the coordinator writes.
type registration struct {
	bundle bundle
	path   string
}

// toward begins a rotation if the Secret's identity is a new one.
func (r rotation) toward(stored *identity) rotation {
	switch {
	case r.stored == nil:
		return rotation{stored: stored, serving: stored}
	case stored.equal(r.stored):
		return r
	default:
		return rotation{stored: stored, serving: r.serving, formerPaths: append(slices.Clone(r.formerPaths), r.stored.path)}
	}
}

// seeing takes the steps that a registration and the time allow.
func (r rotation) seeing(registered registration, now time.Time) rotation {
	if !registered.bundle.trusts(r.stored) {
		r.trustedSince = time.Time{}
	} else if r.trustedSince.IsZero() {
		r.trustedSince = now
	}
	// To go on with a certificate that is no longer trusted would spare nobody.
	if r.hasLasted(settle, now) || !registered.bundle.trusts(r.serving) {
		r.serving = r.stored
	}
	if r.hasLasted(overlap, now) {
		r.formerPaths = nil
	}
	return r
}

// wants returns what a registration should be.
func (r rotation) wants(registered registration, now time.Time) registration {
	if !registered.bundle.trusts(r.stored) {
		registered.bundle = append(slices.Clone(registered.bundle), r.stored.authority)
	}
	if r.hasLasted(settle, now) || !r.accepts(registered.path) {
		registered.path = r.stored.path
	}
	if r.hasLasted(overlap, now) {
		registered.bundle = bundle{r.stored.authority}
	}
	return registered
}

// next returns when the next step is due, or else the renewal.
func (r rotation) next(registered registration, now time.Time) time.Time {
	isDone := r.serving.equal(r.stored) && len(r.formerPaths) == 0 && len(registered.bundle) == 1
	switch {
	case isDone, r.trustedSince.IsZero(), r.hasLasted(overlap, now):
		return r.stored.renewAt()
	case r.hasLasted(settle, now):
		return r.trustedSince.Add(overlap)
	default:
		return r.trustedSince.Add(settle)
	}
}

func (r rotation) hasLasted(length time.Duration, now time.Time) bool {
	return !r.trustedSince.IsZero() && now.Sub(r.trustedSince) >= length
}

func (r rotation) accepts(path string) bool {
	matches := func(secret string) bool { return subtle.ConstantTimeCompare([]byte(path), []byte(secret)) == 1 }
	return r.stored != nil && (matches(r.stored.path) || slices.ContainsFunc(r.formerPaths, matches))
}
