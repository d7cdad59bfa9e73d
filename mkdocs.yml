site_name: rasa-toplex
theme:
  name: readthedocs
  highlightjs: false
markdown_extensions: [tables, fenced_code]
validation:
  anchors: warn
  omitted_files: warn
nav:
- index.md
- quick-start.md
- rasa.md
- moving-from-diet.md
- training-data.md
- lexicons.md
- evaluation.md
- serving.md
- options.md
- reference.md
- limits.md
- results.md
- running-benchmarks.md
- cloud-services.md
- architecture.md
