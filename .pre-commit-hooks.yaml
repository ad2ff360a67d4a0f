- id: fxi
  name: fxi check
  description: Checks PyTorch FX graph dumps
  entry: fxi check
  language: python
  # A file that is named outright must hold a graph. Set `files` to the names of your own dumps.
  files: (^|/)(full_graph_[^/]*|fx_graph_[^/]*|[^/]*\.fx)\.py$
  # fxi uses every core itself.
  require_serial: true
