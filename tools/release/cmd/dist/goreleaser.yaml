# make dist runs GoReleaser with this, after it has filled in dist, and the build's targets and main. Nothing is published.
version: 2
project_name: kubectl-nodedrain
snapshot:
  version_template: '{{ trimprefix .Env.VERSION "v" }}'
builds:
  - binary: kubectl-nodedrain
    env: [CGO_ENABLED=0, GOWORK=off]
    flags: [-trimpath, -buildvcs=false]
    ldflags: ["-s -w -X github.com/nodedrain/nodedrain/internal/version.stamped={{ .Env.VERSION }}"]
archives:
  - name_template: "kubectl-nodedrain_{{ .Env.VERSION }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    # With fixed times and owners, the same source gives the same archive.
    builds_info: {owner: root, group: root, mode: 0755, mtime: "1980-01-01T00:00:00Z"}
    files:
      - src: LICENSE
        info: {owner: root, group: root, mode: 0644, mtime: "1980-01-01T00:00:00Z"}
checksum:
  name_template: checksums.txt
krews:
  - name: nodedrain
    skip_upload: true
    url_template: "{{ .Env.RELEASE_URL }}/{{ .ArtifactName }}"
    short_description: Drain nodes safely, and see what holds them up
    description: Checks what would block a drain, drains nodes one failure domain at a time, and explains what each waits for.
    caveats: check and explain work on any cluster. To drain, install nodedrain in the cluster too.
release:
  # Otherwise GoReleaser asks git for a remote.
  github: {owner: nodedrain, name: nodedrain}
