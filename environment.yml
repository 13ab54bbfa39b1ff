# The libraries that the notebooks need, on Binder or with conda. The package itself is
# installed afterwards: by postBuild on Binder, and otherwise as the README says.
name: gnnbook
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pytorch-cpu>=2.4
  - charset-normalizer>=3.4.2
  - jupyterlab
  - matplotlib-base
  - networkx>=3.6
  - numpy
  - openpyxl
  - pandas
  - pooch
  - rdkit
  - requests
  - safetensors
  - scikit-learn
  - scipy
  - tqdm
  - typer>=0.16
  - pip
  - pip:
      - graspologic-native>=1.2.5
      - torch-geometric  # for the comparisons in chapter 20 and the recipes
