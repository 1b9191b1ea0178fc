name: pod
description: |
  Two lines
  of text.
programs:
  - &app {name: app, command: [app, "-Xmx{xmx}", "{{cores}}"], env: {MODE: "{cores}"}}
  - {<<: *app, name: other}
matrix:
  strategy: [glibc, tcmalloc]
  cores: [1, all]
  cpu_limit: [none, 500m]
  memory_limit: 256Mi
  xmx: [64m, 128m]
exclude:
  - {cores: 1, cpu_limit: 0.5}
samples: 10
timeout: 60s
thresholds: {time: 3%}
budgets: {peak_rss: 1Gi}
unavailable: skip
