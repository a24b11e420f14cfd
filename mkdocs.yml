site_name: Oloproof
site_description: Whether an eval result is real.
exclude_docs: |
  *.py
  __pycache__/
hooks: [docs/generate.py]
validation:
  anchors: warn
  omitted_files: warn
theme:
  name: material
  font: false
  features: [navigation.sections, content.code.copy]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}
markdown_extensions:
  - admonition
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [core]
          options:
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_if_no_docstring: true
            show_signature_annotations: true
            separate_signature: true
            filters: ["!^_", "!^model_config$"]
nav:
  - Start: index.md
  - install.md
  - Did it get better?: [scores.md, policy.md, statistics.md, python.md]
  - Can the judge be trusted?: [judges.md, validation.md]
  - Which should ship?: [selection.md, running.md, evaluators.md, llm-judge.md]
  - Other tools:
      - sources.md
      - tools/deepeval.md
      - tools/braintrust.md
      - tools/langsmith.md
      - tools/langfuse.md
      - tools/inspect.md
      - tools/promptfoo.md
      - tools/lm-eval.md
  - Sharing: [pipelines.md, reports.md, workbench.md, workspace.md, hosting.md]
  - Reference:
      - reference/cli.md
      - reference/api.md
      - formats.md
      - labels-file.md
      - plugins.md
      - architecture.md
      - benchmarks.md
