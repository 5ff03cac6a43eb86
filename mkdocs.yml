site_name: Sonomics
site_description: Radiomics for ultrasound and CT, from outlined lesions to a validated classifier
use_directory_urls: false  # so that the site also opens from a folder

theme:
  name: material
  font: false  # no request leaves the site
  palette:
    primary: blue grey
  features: [content.code.copy, navigation.sections, navigation.footer]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Start here: index.md
  - Tutorials:
      - Command line: tutorial-command-line.md
      - Python: tutorial-python.md
      - 3D Slicer: slicer.md
      - Sample cases: sample-cases.md
  - Inputs:
      - Images and masks: images.md
      - Outlines: outlines.md
      - Ultrasound screens: ultrasound.md
      - Cohorts and tables: cohorts.md
      - Checking a cohort: check.md
      - Large cohorts: large-cohorts.md
  - Features:
      - Settings: settings.md
      - Columns and families: features.md
      - Sonographic features: sonographic-features.md
      - Filters: filters.md
      - Feature maps: maps.md
      - Reference: feature-reference.md
  - Studies:
      - Training and predicting: validation.md
      - The report: report.md
      - Recipes: recipes.md
  - Five published methods:
      - Replicating them: papers.md
      - Their features: paper-features.md
  - PyRadiomics:
      - Moving over: from-pyradiomics.md
      - Our families inside it: pyradiomics-classes.md
  - The project:
      - IBSI compliance: ibsi.md
      - Performance: performance.md
      - Architecture: architecture.md
