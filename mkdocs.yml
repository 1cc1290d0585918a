site_name: browseruse
site_description: A browser agent on Playwright that reports what each action did and turns a run into a script.
strict: true
use_directory_urls: false # so that site/index.html works when opened as a file

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections, navigation.footer]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate

# With `strict`, each of these fails the build.
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

exclude_docs: |
  *.py
  __pycache__/

markdown_extensions:
  - tables
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3
      # The same anchors as on GitHub, so that one link works in both places.
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } }

nav:
  - Home: index.md
  - Guides:
      - Log in and fill a form: guides/login-and-form.md
      - Run a spreadsheet: guides/spreadsheet.md
      - Test with pytest: guides/testing.md
      - Use it in your program: guides/python.md
      - Coming from browser-use: guides/from-browser-use.md
  - Manual:
      - Running a task: tasks.md
      - Async code and embedding: async.md
      - Snapshots and browser tools: browser.md
      - Flows: flows.md
      - Recording by hand: recording.md
      - What done means: verdicts.md
      - Lists and loops: lists.md
      - Batches: batch.md
      - A column for every control: columns.md
      - Logins: logins.md
      - Scheduling: scheduling.md
      - The pytest plugin: pytest.md
      - Guards: guards.md
      - Models: models.md
      - Local models: local-model.md
      - Tools: tools.md
      - Research: research.md
      - MCP: mcp.md
      - Demos and reports: demos.md
      - Run records: records.md
  - Reference:
      - The flow file: flow-format.md
      - API: api.md
      - Settings: settings.md
  - About:
      - Architecture: architecture.md
      - Benchmarks: benchmarks.md
      - MiniWoB++: miniwob.md
      - Real applications: applications.md
      - Other browser agents: comparison.md
