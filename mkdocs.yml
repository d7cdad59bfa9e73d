site_name: rasa-toplex
theme:
  name: readthedocs
  highlightjs: false
markdown_extensions: [tables, fenced_code]
validation:
  anchors: warn
  omitted_files: warn
nav:
- Start:
  - index.md
  - quick-start.md
  - rasa.md
  - moving-from-diet.md
  - rasa-pro.md
- Data:
  - training-data.md
  - lexicons.md
  - lexicon-files.md
  - real-messages.md
  - matching.md
  - live-examples.md
- Improve:
  - improving.md
  - evaluation.md
- Run:
  - serving.md
  - deployment.md
- Reference:
  - options.md
  - reference.md
  - limits.md
  - architecture.md
- Measure:
  - results.md
  - running-benchmarks.md
  - cloud-services.md
