# The conda route. From this directory: conda env create -f environment.yml
name: pca-course
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - pip
  # pip installs the libraries, at the pinned versions: conda-forge lacks some of them for 3.15.
  - pip:
      - --constraint constraints.txt
      - --editable .[test]
