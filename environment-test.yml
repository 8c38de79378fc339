# What the tests and the Python linters need besides environment.yml. `make test` adds them to .env/.
name: photic
channels:
  - conda-forge
dependencies:
  - cmocka >=1.1
  - eslint >=9
  - jsonschema >=4.18
  - mpich >=4
  - mypy >=1.10
  - numpy >=2
  - pillow >=10
  - pytest >=8
  - ruff >=0.6
