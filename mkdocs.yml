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
      - terms.md
  - Jobs:
      - jobs/label.md
      - jobs/survey.md
      - jobs/screen.md
      - jobs/check-guesses.md
      - jobs/monthly.md
      - jobs/fit.md
      - jobs/papers.md
  - Labeling:
      - annotate.md
      - sheets.md
      - labeler.md
      - starts.md
      - people.md
      - shares.md
  - Models:
      - few-labels.md
      - supervised.md
      - sparse.md
      - family.md
      - baselines.md
      - export.md
      - trust.md
      - report.md
  - Your data:
      - encoders.md
      - columns.md
      - files.md
      - scaling.md
  - Reference:
      - command-line.md
      - api.md
      - model-file.md
      - answers-file.md
      - limits.md
      - architecture.md
  - Methods:
      - methods/elm.md
      - methods/br-elm.md
      - methods/l1-l2-elm.md
      - methods/bounds.md
      - methods/search.md
      - methods/structure.md
      - methods/meanings.md
      - methods/starts.md
      - methods/suggest.md
      - methods/promise.md
      - methods/finding.md
      - methods/tags.md
  - Benchmarks:
      - benchmarks.md
      - benchmarks/labeling.md
      - benchmarks/page.md
      - benchmarks/finding.md
      - benchmarks/few-labels.md
      - benchmarks/encoders.md
      - benchmarks/starts.md
      - benchmarks/tags.md
      - benchmarks/shares.md
      - benchmarks/tables.md
      - benchmarks/sparse.md
      - benchmarks/br-elm.md
      - benchmarks/speed.md
      - benchmarks/reading.md
