site_name: factorzoo
site_description: Which stock-return anomalies to believe
use_directory_urls: false
theme:
  font: false
  features: [navigation.sections, content.code.copy]
validation:
  anchors: warn
  omitted_files: warn
markdown_extensions:
  - pymdownx.superfences
  - tables
  - toc:
      permalink: true
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            extensions: [docs/reference/api_extension.py]
            heading_level: 3
            separate_signature: true
            docstring_section_style: list
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
nav:
  - Start: index.md
  - Guides:
      - guides/sort.md
      - guides/search.md
      - guides/audit.md
      - guides/vet.md
      - guides/rank.md
      - guides/scan.md
      - guides/robustness.md
      - guides/evaluate.md
      - guides/walk-forward.md
      - guides/select.md
      - guides/compare.md
      - guides/combine.md
      - guides/trading.md
      - guides/base-rate.md
      - guides/simulate.md
      - guides/build-panel.md
      - guides/paper.md
      - guides/large-scans.md
  - Mathematics:
      - methods/sort.md
      - methods/sort-tables.md
      - methods/audit.md
      - methods/verdicts.md
      - methods/scan.md
      - methods/evaluation.md
      - methods/models.md
      - methods/base-rate.md
      - methods/departures.md
  - Results:
      - results/verdicts.md
      - results/spanning-paper.md
      - results/models.md
      - results/base-rate.md
      - speed.md
  - Reference:
      - glossary.md
      - reference/inputs.md
      - reference/panels.md
      - reference/downloads.md
      - reference/outputs.md
      - reference/exhibits.md
      - reference/variables.md
      - reference/api.md
      - contributing.md
