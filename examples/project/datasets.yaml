swish:
  precommit:
    - {x: tails, beta: [1, 1.702]}
    - {x: [5, 67], arrangement: strided}
