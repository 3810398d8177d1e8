# What goes into a role's prompt. See docs/context.md.
version: 1

# Tokens (o200k) of one package. The task, the diff and a gate's output have limits of their own.
budget: 12000

# The percentage of the budget that is kept for the plan and reports, however long the project's rules are.
artifacts_reserve: 20

# What the contract, the rules and the artifacts leave is divided by `share`, and an unused share passes on.
#   share: 0 turns a source off
#   roles: who gets it; every role when absent
#   paths: globs, as in .gitignore. A document belongs to the first source that names it, and else to `docs`
sources:
  lessons: { share: 8, roles: [implementer, test-generator, ci-repair] }
  skills: { share: 14, paths: [SKILL.md] }
  adr: { share: 26, paths: ["{adr,adrs,decisions,decision-records,rfcs}", "adr[-_]*", decisions.md] }
  memory: { share: 10, paths: [/docs/memory, /MEMORY.md] }
  wiki: { share: 10, paths: [wiki] }
  readme: { share: 8, paths: ["README*"], roles: [planner, implementer, test-generator, frontend-qa, reviewer] }
  docs: { share: 10 }
  vault: { share: 8 }
  files: { share: 6, roles: [planner, implementer, test-generator] }

# The most documents or lessons that one source offers.
per_source: 4

# Documents whose opening is offered whatever the task.
always: [/README.md, /docs/memory/long-term.md]

# Documents that are never read.
ignore:
  - "{node_modules,vendor,third_party,fixtures,testdata}"
  - "{CHANGELOG,LICENSE,LICENCE,CODE_OF_CONDUCT}.*"
  - "/docs/{issues,kanban,memory/daily,templates}"
  - "/.github/*TEMPLATE*"

# Obsidian vaults, or any folders of Markdown notes. Notes that match a task are sent to the model's provider.
#   - { path: ~/Notes/Work, repos: [~/code/shop] }    without `repos`, for every repository
vaults: []

# A shipped skill is offered to its `roles`, in a project that has its `dependency`, when any one of these holds:
#   always_for: the role is one of these
#   classes:    a path of the task is in one of these classes of risk.yaml
#   paths:      a path of the task matches one of these globs
#   when:       the run is in one of these situations
skills:
  git:
    roles: [implementer, ci-repair]
    paths: ["{.gitignore,.gitattributes,.gitmodules}"]
    when: [merge]
  testing:
    roles: [implementer, test-generator, ci-repair, reviewer]
    always_for: [test-generator]
    classes: [tests]
  security:
    roles: [planner, implementer, reviewer, semantic]
    classes: [sensitive, credentials]
    when: [high-risk]
  performance:
    roles: [planner, implementer, reviewer]
    paths: ["*.sql", "{bench,benchmarks,perf,cache,queries}{,.*}"]
  docs:
    roles: [implementer, architecture]
    always_for: [architecture]
    classes: [docs]
  issue-intake:
    roles: [planner, implementer]
    when: [issue]
  context:
    roles: [planner, implementer]
    when: [excerpts]
  structured-output:
    when: [invalid-answer]
  lessons:
    when: [lessons]
  django:
    roles: [planner, implementer, test-generator, ci-repair, reviewer, architecture]
    dependency: django
    paths: ["*.py", templates]
    when: [no-paths]
  drf:
    roles: [planner, implementer, test-generator, reviewer]
    dependency: djangorestframework
    paths: ["{api,serializers,views,viewsets,permissions}{,.py}"]
    when: [no-paths]
