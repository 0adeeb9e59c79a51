site_name: Ulmus
site_description: Extreme learning machines for Python
strict: true
use_directory_urls: false

theme:
  name: readthedocs
  highlightjs: false

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            filters: ["!^_"]
            heading_level: 3
            inherited_members: true
            show_root_heading: true
            show_source: false

nav:
  - Start:
      - index.md
      - jobs/label.md
      - terms.md
  - Label:
      - annotate.md
      - sheets.md
      - labeler.md
      - jobs/screen.md
      - people.md
  - Fit:
      - choosing.md
      - few-labels.md
      - supervised.md
      - sparse.md
      - export.md
  - Judge:
      - trust.md
      - report.md
  - Your data:
      - encoders.md
      - columns.md
      - files.md
      - scaling.md
  - Methods:
      - methods/elm.md
      - methods/search.md
      - methods/boxes.md
      - methods/br-elm.md
      - methods/structure.md
      - methods/meanings.md
      - methods/starts.md
      - methods/bounds.md
      - methods/suggest.md
      - methods/promise.md
      - methods/finding.md
      - methods/l1-l2-elm.md
  - Reference:
      - command-line.md
      - api.md
      - model-file.md
      - answers-file.md
      - limits.md
      - baselines.md
      - benchmarks.md
      - benchmarks/tables.md
      - benchmarks/sparse.md
      - benchmarks/few-labels.md
      - benchmarks/br-elm.md
      - benchmarks/encoders.md
      - benchmarks/starts.md
      - benchmarks/speed.md
      - benchmarks/reading.md
      - benchmarks/labeling.md
      - benchmarks/page.md
      - architecture.md
