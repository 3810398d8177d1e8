version: 1

# A change is large past either number. Lines of lock files do not count.
large: { files: 5, lines: 200 }

# Classes of paths, matched in any letter case and on both names of a renamed file.
#   names:  a whole folder name, or a file's name up to its first dot
#   paths:  globs; one with no inner slash matches at any depth, and one that ends in a slash covers a folder
#   except: globs that are never in the class
classes:
  # What steers agents or gates. It always needs approval, and a project cannot exempt it.
  steering:
    paths:
      - "{AGENTS,AGENTS.override,CLAUDE,CLAUDE.local,GEMINI,SKILL,WORKFLOW}.md"
      - "{.agent,.agents,.codex,.claude,.cursor,.cursorrules,.mcp.json}/"
      - /skills/
      - "{.worktreeinclude,.gitattributes,.gitmodules,.lfsconfig,CODEOWNERS}"
      - .github/{workflows,actions,instructions,copilot-instructions.md}/
      - "{.ci,.circleci,.buildkite,.gitlab,.woodpecker,Jenkinsfile}/"
      - "{.gitlab-ci,.travis,.drone,.woodpecker,azure-pipelines,bitbucket-pipelines}.{yml,yaml}"
      - "{.forgejo,.gitea}/workflows/"
      - "{.husky,.githooks,.hooks,.lefthook,.pre-commit-config.*,lefthook.*,.lefthook.*}/"
      - "{.huskyrc*,.lintstagedrc*,lint-staged.config.*,.simple-git-hooks.*}"

  # High risk wherever they are.
  credentials:
    paths:
      - "{.env.*,*.env,.envrc,.netrc,.pypirc,.htpasswd}"
      - "*.{pem,key,p12,pfx,jks,keystore}"
      - id_{rsa,dsa,ecdsa,ed25519}
    except: ["*.{example,sample,template,dist}", "{example,sample}.env"]

  # High risk, unless the file is documentation or a test.
  sensitive:
    names:
      [
        auth,
        authn,
        authz,
        authentication,
        authorization,
        oauth,
        oauth2,
        oidc,
        saml,
        sso,
        jwt,
        login,
        password,
        passwords,
        permission,
        permissions,
        rbac,
        acl,
        iam,
        security,
        crypto,
        secret,
        secrets,
        credential,
        credentials,
        token,
        tokens,
        billing,
        payment,
        payments,
        migration,
        migrations,
        alembic,
        terraform,
        helm,
        k8s,
        kubernetes,
        deploy,
        deployment,
        deployments,
        production,
        prod,
      ]
    paths: ["*.{tf,tfvars}", "**/db/migrate/", "*.{prod,production}.{yml,yaml,json,toml}"]
    except: ["*.{css,scss,sass,less,svg,png,jpg,jpeg,gif,webp}", "*.{example,sample,template,dist}"]

  # Executables and symbolic links are never documentation, whatever their names.
  docs:
    paths:
      - "*.{md,markdown,rst,adoc}"
      - "{README,LICENSE,LICENCE,COPYING,NOTICE,AUTHORS,CHANGELOG,CHANGES,CONTRIBUTING}{,.txt}"
      - "**/{doc,docs,documentation}/**/*.{txt,mdx,png,jpg,jpeg,gif,webp,pdf}"
    except:
      - "{*requirements*,*constraints*,CMakeLists,robots}.txt"
      - "**/requirements/*.txt"
      - "**/{pages,routes,prompts,templates,fixtures,testdata,__snapshots__}/**/!(README).{md,mdx,txt}"
      - "**/app/**/*.mdx"
      - "**/src/content/**"

  tests:
    names: [test, tests, __tests__, __mocks__, __snapshots__, e2e, testdata, conftest]
    paths:
      - "*.{test,spec,cy,test-d}.*"
      - "{test_*.py,*_test.*,*_spec.rb,*.bats}"
      - "**/spec/**/*.{rb,js,ts}"
      - "*.Tests/"

  # What a visitor of a web page can see.
  ui:
    paths:
      - "*.{tsx,jsx,vue,svelte,astro,html,htm,css,scss,sass,less,mdx,erb,hbs,ejs,pug,twig,njk}"
      - "{*.blade.php,*.component.ts,tailwind.config.*}"
      - "**/{pages,src/content}/**/*.md"
      - "**/{components,pages}/**/*.{js,ts}"
      - "**/{public,static}/**/*.{js,svg,png,jpg,jpeg,gif,webp}"
    except: ["**/pages/api/**", "*.d.ts"]

  structural:
    names:
      [
        schema,
        schemas,
        model,
        models,
        migration,
        migrations,
        contract,
        contracts,
        settings,
        routes,
        router,
        routing,
        urls,
        openapi,
        swagger,
      ]
    paths: ["*.{proto,graphql,gql,prisma,avsc}", "*.{schema,model,entity,routes}.*"]

  # Medium risk: APIs, business logic, queries and background jobs.
  domain:
    names:
      [
        api,
        apis,
        controllers,
        handlers,
        endpoints,
        resolvers,
        domain,
        service,
        services,
        queries,
        repositories,
        db,
        database,
        cache,
        jobs,
        workers,
        tasks,
        queue,
        queues,
        cron,
      ]
    paths: ["*.sql", "*.{service,controller,resolver,repository,job,worker}.*", "{views,serializers}.py"]

  # Medium risk, like a lock file.
  manifests:
    paths:
      - "{package.json,pnpm-workspace.yaml,pyproject.toml,Pipfile,setup.py,go.mod,Cargo.toml,Gemfile,*.gemspec,composer.json}"
      - "{*requirements*,*constraints*}.{txt,in}"
      - "**/requirements/*.{txt,in}"
      - "{pom.xml,build.gradle,build.gradle.kts}"

  locks:
    paths:
      - "{package-lock.json,npm-shrinkwrap.json,pnpm-lock.yaml,yarn.lock,bun.lock,bun.lockb}"
      - "{uv,poetry,pdm,Pipfile,Cargo,Gemfile,composer}.lock"
      - go.sum

  # Settings of test runners, linters and type checkers. An edit to one is a finding.
  check_config:
    paths:
      - "{jest,vitest,playwright,cypress,ava,karma,eslint,stylelint}.{config,conf,workspace,setup}.*"
      - "{.mocharc*,.nycrc*,.c8rc*,.eslintrc*,.eslintignore,.stylelintrc*,.oxlintrc.json,biome.json,biome.jsonc}"
      - "{tsconfig,jsconfig}{,.*}.json"
      - "{turbo.json,nx.json}"
      - "{pytest.ini,.pytest.ini,pytest.toml,tox.ini,noxfile.py,sitecustomize.py,.coveragerc}"
      - "{mypy.ini,.mypy.ini,pyrightconfig.json,ruff.toml,.ruff.toml,.flake8,.pylintrc,pylintrc}"
      - "{.golangci.*,clippy.toml,.clippy.toml,nextest.toml,deny.toml}"
      - "{.rspec,.rubocop.yml,.rubocop_todo.yml,phpunit.xml*,phpstan*.neon*,psalm.xml}"
      - "{.secretlintrc*,.secretlintignore,.gitleaks.toml,.gitleaksignore,.semgrepignore,.bandit,.trivyignore}"
