deposits:
  # One entry a dataset. `path` is a ledger or a folder of exports; docs/running/pipeline.md lists the other keys.
  datasets:
    simulated:
      path: data/derived/simulation
      complete_through: "2200-01-01"  # every simulated day is whole
    bakery:
      path: data/examples/bakery
      complete_through: "2019-04-30"  # the example ends there; leave this out for live data
  # The thesis's size is 1990 stores by 802 days.
  simulation:
    stores: 60
    days: 400
    seed: 0
    tills: 0.3  # the share of stores that declare their takings
  model: pooled
  pooled:
    factors: 80
    ridge: 3.0
    rounds: 90
    learning_rate: 0.07
    depth: 5
  settings: {}  # of the other models, as in {forest: {trees: 200}}
  backtest:
    test_days: null
    gap_days: 7
    coverage: 0.95
  check:
    review_share: 0.01
    # Sums in the reporting currency, or null for no limit.
    least_case: null  # the least money worth a case
    unjudged_limit: null  # the most to release of a deposit that is not judged
    second_person_above: null  # a larger hold takes two people to release
    cash_float: null  # what a store may keep back of its declared takings
    counting_tolerance: 0.01  # the share by which a deposit may miss the tills
  checked_days: 14
  forecast:
    days: 28
    capacity: null  # of every store's safe, in the reporting currency

daily:
  dataset: bakery  # the one to check each morning, or a list of several
  first_day: null  # of the archive; null starts with the day that is due on the first run
  refit_after_days: 28
  rates_url: https://www.ecb.europa.eu/stats/eurofxref/eurofxref-hist.zip  # null never fetches
  forecast: false  # true renews the forecast each morning, as deposits.forecast describes it
  notify: null  # a Prefect block, such as slack-webhook/cash-desk

thesis:
  profile: quick  # or full, with every store and whole forests
  datasets: [bakery]  # any of deposits.datasets
  preparation:
    active_days: 35  # a store must deposit within so many first and last days
    countries: []  # all; the thesis has [DE, AT, CH]
    test_days: null
    gap_days: 7
  # Each of `methods` runs on the standard features, and each of `peer_methods` also on `peer_features`.
  methods: [mean, linear, gam, elastic-net, pls, tree, forest, boosting, network, pooled]
  peer_methods: [forest, pls]
  peer_features: [full, pure-nowcast, full-nowcast]
  # The search of the frozen stage thesis-tune, whose result replaces the settings that the thesis tuned.
  tuning:
    options: {trials: 45, sample: 6, windows: 3, finalists: 3, reruns: 1}
    by_method:
      forest: {model_settings: {trees: 50}}
      network: {trials: 30, sample: 4, windows: 2}
  profiles:
    quick:
      stores: 10
      peer_counts: [1, 4, 16]
      settings:
        forest: {trees: 50}
    full:
      stores: null

games:
  game: &game
    reward: 1
    sucker: -1
    temptation: 2
    punishment: 0
    error_d: 0.15  # the chance that a cooperation is seen as a defection
    error_c: 0  # and the reverse
    discount: 0.95
    rounds: 60  # null for no last round
  solve:
    opponents: [classics, compare.exploration, pool]
    max_states: 200000
    seed: 0
  tournament:
    entries: [classics, pool]
    games: 5000  # for each match that cannot be computed exactly
    noise_levels: [0, 0.05, 0.15, 0.3]
    generations: 1000
    max_states: 100000
    seed: 0
  duel:
    game: {stage: bertrand, discount: 0.95}  # or any other name, or a file in own/games
    learners: {runs: 400, learning_rate: 0.15, decay: 4.0e-6, seed: 0}
    map:
      learning_rates: [0.05, 0.1, 0.15, 0.2, 0.25]
      decays: [2.0e-6, 4.0e-6, 1.0e-5, 2.0e-5]
      runs: 20  # for each pair of them

learning:
  profile: quick  # or full, which takes up to two CPU hours and resumes if it is stopped
  game: *game
  profiles:
    quick:
      classics:
        opponents: [classics]
        games: {default: 100, xgboost: 32}
        seeds: 1
      pool:
        opponents: [pool]
        games: {default: 100, xgboost: 32, q-learning: 16}
        seeds: 1
      switches:
        opponents: [pool]
        games: 20
        seeds: 1
        variants: [Q-switching, Q-learning, Monte Carlo, epsilon, noisy actions, last 4, persistence, no persistence]
    full:
      classics:
        opponents: [classics]
        games: {xgboost: 700}
        seeds: 2
      pool:
        opponents: [pool]
        games: {lstm: 2100, xgboost: 700, q-learning: 600, default: 700}
        seeds: 3
        fewer_seeds: {lstm: 2, default: 2}
        switches: {lstm: {hidden: [64, 32]}}
      switches:
        opponents: [pool]
        games: 200
        seeds: 32  # at most: they are added only while a finding is undecided
        fewer_seeds:  # so that the whole study takes under two CPU hours
          "no noise, both": 16
          "no noise, noisy actions": 16
          surprise: 4
          familiarity: 4
          all but epsilon: 2
          all four kinds: 2
          "boosting, 100 blocks": 4
          "network, 1 block": 4
          "network, 3 blocks": 8
          "network, 5 blocks": 2
          "network, none forced": 4
          "network, all 3 forced": 8
          "LSTM, 1 block": 2
          "LSTM, 3 blocks": 2
          "LSTM, main encoding": 2
          persistence: 8
          no persistence: 8

markov:
  learners:
    memory: 0.93            # below 1; or one for each player, as in [0.9, 0.8]
    sensitivity: 0.5        # likewise
    payoffs: [1, -2, 2, 0]  # R, S, T, P; add second_payoffs if the players' differ
  rounds: 10000             # of play from a cold start
  longest_order: null       # k and m in Figures 1 and 2; null is 12, or 9 for payoffs with S + T other than 0
  long_window: null         # the very long memory; null is 1000, or 50 for such payoffs
  map:                      # lowest, highest, points
    memory: [0.7, 0.98, 15]
    sensitivity: [0.1, 1.0, 10]

sponsored:
  affinity: 1.0       # alpha, above 0
  preference: 0.2     # beta, between 0 and 1
  cost: 0.75          # between 0 and 1
  profitability: 0.6  # d, above 0
  offer: isp          # or provider
  second_cost: 0.85   # of Figure 5
  maps: [[cost, profitability], [preference, profitability]]
  ranges: {}          # of the axes, as in {profitability: [0, 3]}
  points: 200         # along each axis
