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
  - Glossary: glossary.md
  - From an idea to a book:
      - guides/sort.md
      - guides/search.md
      - guides/audit.md
      - guides/vet.md
      - guides/combine.md
      - guides/trading.md
      - guides/paper.md
  - From a zoo to a model:
      - guides/rank.md
      - guides/select.md
      - guides/compare.md
  - The two papers:
      - guides/base-rate.md
      - guides/simulate.md
      - guides/scan.md
      - guides/evaluate.md
      - guides/walk-forward.md
      - guides/robustness.md
      - guides/large-scans.md
      - reference/exhibits.md
      - methods/departures.md
  - Data:
      - reference/inputs.md
      - reference/panels.md
      - reference/downloads.md
      - guides/build-panel.md
      - reference/variables.md
  - Methods:
      - methods/sort.md
      - methods/sort-tables.md
      - methods/audit.md
      - methods/verdicts.md
      - methods/models.md
      - methods/base-rate.md
      - methods/scan.md
      - methods/evaluation.md
  - Results:
      - results/verdicts.md
      - results/models.md
      - results/base-rate.md
      - results/spanning-paper.md
      - speed.md
  - Reference:
      - reference/outputs.md
      - reference/api.md
      - contributing.md
