deposits:
  # One entry a dataset. `path` is a ledger or a folder of exports; docs/pipeline.md lists the other keys.
  datasets:
    simulated:
      path: data/derived/simulation
    bakery:
      path: data/examples/bakery
  # The thesis's size is 1990 stores by 802 days.
  simulation:
    stores: 60
    days: 400
    seed: 0
  model: pooled
  pooled:
    factors: 80
    ridge: 3.0
    rounds: 90
    learning_rate: 0.07
    depth: 5
  backtest:
    test_days: null
    gap_days: 7
    coverage: 0.95
  check:
    review_share: 0.01
  checked_days: 14
