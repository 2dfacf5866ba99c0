# The hooks run the active environment's tools, so they use the pinned versions and work offline.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: ruff check --fix --force-exclude
        language: system
        types_or: [python, jupyter]
        require_serial: true
      - id: ruff-format
        name: ruff format
        entry: ruff format --force-exclude
        language: system
        types_or: [python, jupyter]
        require_serial: true
      - id: mypy
        name: mypy
        entry: mypy
        language: system
        files: \.py$|^pyproject\.toml$
        pass_filenames: false
      - id: import-linter
        name: import-linter
        entry: lint-imports
        language: system
        files: ^(pcacourse|pcalib)/|^pyproject\.toml$
        pass_filenames: false
      - id: release
        name: notebooks/ matches solutions/
        entry: pca-course release --check
        language: system
        files: ^(solutions|notebooks)/
        pass_filenames: false
