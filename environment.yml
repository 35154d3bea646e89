# conda-forge has no PyTorch for Python 3.15, so it supplies Python and pip supplies the rest.
name: irislab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[dev]
