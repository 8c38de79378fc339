# What the tests and the Python linters need besides environment.yml. `make test` adds them to .env/.
name: photic
channels:
  - conda-forge
dependencies:
  - cmocka >=1.1
  - jsonschema >=4.18
  - mypy >=1.10
  - numpy >=2
  - pillow >=10
  - pytest >=8
  - python >=3.11
  - ruff >=0.6
