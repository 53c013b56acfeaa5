# Each stage depends on the code that it imports and on the pinned libraries, since DVC sees no other edits.
stages:
  deposits-simulate:
    cmd: python -m stages.deposits.simulate
    deps: [stages/deposits/simulate.py, stages/__init__.py, stages/deposits/dataset.py,
           src/econflow/deposits/model_choice.py, src/econflow/deposits/panel.py,
           src/econflow/deposits/public_holidays.py, src/econflow/deposits/settings.py,
           src/econflow/deposits/simulation.py, src/econflow/errors.py, src/econflow/files.py,
           src/econflow/own_code.py, src/econflow/params.py, src/econflow/settings.py,
           src/econflow/startup.py, constraints.txt]
    params: [deposits.simulation]
    outs: [data/derived/simulation]

  deposits-ingest:
    foreach: ${deposits.datasets}
    do:
      cmd: python -m stages.deposits.ingest ${key}
      deps: [stages/deposits/ingest.py, "${item.path}", data/takings, stages/__init__.py,
             stages/deposits/dataset.py, src/econflow/deposits/currency.py, src/econflow/deposits/ingesting,
             src/econflow/deposits/model_choice.py, src/econflow/deposits/panel.py,
             src/econflow/deposits/panel_file.py, src/econflow/deposits/public_holidays.py,
             src/econflow/deposits/reading, src/econflow/deposits/reports/tables.py,
             src/econflow/deposits/rest_days.py, src/econflow/deposits/settings.py, src/econflow/errors.py,
             src/econflow/files.py, src/econflow/own_code.py, src/econflow/params.py,
             src/econflow/progress.py, src/econflow/settings.py, src/econflow/startup.py, constraints.txt]
      params: ["deposits.datasets.${key}"]
      outs: ["data/derived/deposits/${key}/ingested"]

  deposits-convert:
    foreach: ${deposits.datasets}
    do:
      cmd: python -m stages.deposits.convert ${key}
      deps: [stages/deposits/convert.py, "data/derived/deposits/${key}/ingested", "${item.path}",
             stages/__init__.py, stages/deposits/dataset.py, src/econflow/deposits/currency.py,
             src/econflow/deposits/ingesting, src/econflow/deposits/model_choice.py,
             src/econflow/deposits/panel.py, src/econflow/deposits/panel_file.py,
             src/econflow/deposits/public_holidays.py, src/econflow/deposits/reading,
             src/econflow/deposits/rest_days.py, src/econflow/deposits/settings.py, src/econflow/errors.py,
             src/econflow/files.py, src/econflow/own_code.py, src/econflow/params.py,
             src/econflow/progress.py, src/econflow/settings.py, src/econflow/startup.py, constraints.txt]
      params: ["deposits.datasets.${key}"]
      outs: ["data/derived/deposits/${key}/panel.parquet"]

  deposits-features:
    foreach: ${deposits.datasets}
    do:
      cmd: python -m stages.deposits.features ${key}
      deps: [stages/deposits/features.py, "data/derived/deposits/${key}/panel.parquet", stages/__init__.py,
             stages/deposits/dataset.py, src/econflow/deposits/features.py,
             src/econflow/deposits/model_choice.py, src/econflow/deposits/panel.py,
             src/econflow/deposits/panel_file.py, src/econflow/deposits/public_holidays.py,
             src/econflow/deposits/settings.py, src/econflow/errors.py, src/econflow/files.py,
             src/econflow/own_code.py, src/econflow/params.py, src/econflow/settings.py,
             src/econflow/startup.py, constraints.txt]
      outs: ["data/derived/deposits/${key}/features.parquet"]

  deposits-train:
    foreach: ${deposits.datasets}
    do:
      cmd: python -m stages.deposits.train ${key}
      deps: [stages/deposits/train.py, "data/derived/deposits/${key}/panel.parquet",
             "data/derived/deposits/${key}/features.parquet", own/deposits, stages/__init__.py,
             stages/deposits/dataset.py, src/econflow/cluster.py, src/econflow/deposits/backtesting.py,
             src/econflow/deposits/features.py, src/econflow/deposits/model_choice.py,
             src/econflow/deposits/model_file.py, src/econflow/deposits/models,
             src/econflow/deposits/panel.py, src/econflow/deposits/panel_file.py,
             src/econflow/deposits/printing.py, src/econflow/deposits/public_holidays.py,
             src/econflow/deposits/settings.py, src/econflow/errors.py, src/econflow/files.py,
             src/econflow/own_code.py, src/econflow/parallel.py, src/econflow/params.py,
             src/econflow/progress.py, src/econflow/settings.py, src/econflow/startup.py, constraints.txt]
      params: [deposits.model, deposits.pooled, deposits.settings, deposits.backtest]
      outs: ["data/derived/deposits/${key}/models"]

  deposits-evaluate:
    foreach: ${deposits.datasets}
    do:
      cmd: python -m stages.deposits.evaluate ${key}
      deps: [stages/deposits/evaluate.py, "data/derived/deposits/${key}/panel.parquet",
             "data/derived/deposits/${key}/features.parquet", "data/derived/deposits/${key}/models",
             own/deposits, stages/__init__.py, stages/deposits/dataset.py, src/econflow/cluster.py,
             src/econflow/deposits/backtesting.py, src/econflow/deposits/checking,
             src/econflow/deposits/features.py, src/econflow/deposits/ingesting,
             src/econflow/deposits/model_choice.py, src/econflow/deposits/model_file.py,
             src/econflow/deposits/models, src/econflow/deposits/panel.py,
             src/econflow/deposits/panel_file.py, src/econflow/deposits/printing.py,
             src/econflow/deposits/public_holidays.py, src/econflow/deposits/reading,
             src/econflow/deposits/reports/backtest_files.py, src/econflow/deposits/reports/tables.py,
             src/econflow/deposits/rest_days.py, src/econflow/deposits/settings.py,
             src/econflow/deposits/storage, src/econflow/errors.py, src/econflow/files.py,
             src/econflow/own_code.py, src/econflow/parallel.py, src/econflow/params.py,
             src/econflow/progress.py, src/econflow/settings.py, src/econflow/startup.py, constraints.txt]
      params: [deposits.model, deposits.backtest, deposits.check.review_share]
      outs: ["data/derived/deposits/${key}/backtest"]
      metrics:
        - metrics/deposits/${key}.json: {cache: false}
      plots:
        - metrics/deposits/${key}-weeks.csv: {cache: false, x: week, y: mean_rmse}

  deposits-check:
    foreach: ${deposits.datasets}
    do:
      cmd: python -m stages.deposits.check ${key}
      deps: [stages/deposits/check.py, "data/derived/deposits/${key}/panel.parquet",
             "data/derived/deposits/${key}/features.parquet", "${item.path}", own/deposits,
             stages/__init__.py, stages/deposits/dataset.py, src/econflow/cluster.py,
             src/econflow/deposits/checking, src/econflow/deposits/currency.py,
             src/econflow/deposits/features.py, src/econflow/deposits/ingesting,
             src/econflow/deposits/jobs/check.py, src/econflow/deposits/model_choice.py,
             src/econflow/deposits/model_file.py, src/econflow/deposits/models,
             src/econflow/deposits/panel.py, src/econflow/deposits/panel_file.py,
             src/econflow/deposits/printing.py, src/econflow/deposits/public_holidays.py,
             src/econflow/deposits/reading, src/econflow/deposits/reports/check_files.py,
             src/econflow/deposits/reports/check_page.py, src/econflow/deposits/reports/day_view.py,
             src/econflow/deposits/reports/series.py, src/econflow/deposits/reports/tables.py,
             src/econflow/deposits/reports/templates/case.html,
             src/econflow/deposits/reports/templates/cases.js,
             src/econflow/deposits/reports/templates/check.html,
             src/econflow/deposits/reports/templates/day.css,
             src/econflow/deposits/reports/templates/day.html,
             src/econflow/deposits/reports/templates/series.js, src/econflow/deposits/rest_days.py,
             src/econflow/deposits/settings.py, src/econflow/deposits/storage, src/econflow/errors.py,
             src/econflow/files.py, src/econflow/own_code.py, src/econflow/pages/__init__.py,
             src/econflow/pages/templates/page.css, src/econflow/pages/templates/page.html,
             src/econflow/parallel.py, src/econflow/params.py, src/econflow/progress.py,
             src/econflow/settings.py, src/econflow/startup.py, constraints.txt]
      params: [deposits.pooled, deposits.settings, deposits.check, deposits.checked_days]
      outs: ["reports/deposits/${key}-check"]
      metrics:
        - metrics/deposits/${key}-check.json: {cache: false}

  deposits-faults:
    foreach: ${deposits.datasets}
    do:
      cmd: python -m stages.deposits.faults ${key}
      deps: [stages/deposits/faults.py, "data/derived/deposits/${key}/panel.parquet",
             "data/derived/deposits/${key}/features.parquet", own/deposits, stages/__init__.py,
             stages/deposits/dataset.py, src/econflow/cluster.py, src/econflow/deposits/checking,
             src/econflow/deposits/features.py, src/econflow/deposits/ingesting,
             src/econflow/deposits/model_choice.py, src/econflow/deposits/model_file.py,
             src/econflow/deposits/models, src/econflow/deposits/panel.py,
             src/econflow/deposits/panel_file.py, src/econflow/deposits/printing.py,
             src/econflow/deposits/public_holidays.py, src/econflow/deposits/rest_days.py,
             src/econflow/deposits/settings.py, src/econflow/errors.py, src/econflow/files.py,
             src/econflow/own_code.py, src/econflow/parallel.py, src/econflow/params.py,
             src/econflow/progress.py, src/econflow/settings.py, src/econflow/startup.py, constraints.txt]
      params: [deposits.pooled, deposits.settings, deposits.check]
      metrics:
        - metrics/deposits/${key}-faults.json: {cache: false}

  deposits-report:
    foreach: ${deposits.datasets}
    do:
      cmd: python -m stages.deposits.report ${key}
      deps: [stages/deposits/report.py, "data/derived/deposits/${key}/backtest",
             "metrics/deposits/${key}-faults.json", stages/__init__.py, stages/deposits/dataset.py,
             src/econflow/deposits/backtesting.py, src/econflow/deposits/checking,
             src/econflow/deposits/model_choice.py, src/econflow/deposits/model_file.py,
             src/econflow/deposits/models, src/econflow/deposits/panel.py, src/econflow/deposits/printing.py,
             src/econflow/deposits/reading, src/econflow/deposits/reports/backtest_files.py,
             src/econflow/deposits/reports/backtest_page.py, src/econflow/deposits/reports/series.py,
             src/econflow/deposits/reports/tables.py, src/econflow/deposits/reports/templates/backtest.html,
             src/econflow/deposits/reports/templates/series.js, src/econflow/deposits/settings.py,
             src/econflow/errors.py, src/econflow/files.py, src/econflow/own_code.py,
             src/econflow/pages/__init__.py, src/econflow/pages/figures.py,
             src/econflow/pages/templates/page.css, src/econflow/pages/templates/page.html,
             src/econflow/params.py, src/econflow/settings.py, src/econflow/startup.py, constraints.txt]
      outs: ["reports/deposits/${key}.html"]

  deposits-forecast:
    foreach: ${deposits.datasets}
    do:
      cmd: python -m stages.deposits.forecast ${key}
      deps: [stages/deposits/forecast.py, "data/derived/deposits/${key}/panel.parquet", stages/__init__.py,
             stages/deposits/dataset.py, src/econflow/deposits/backtesting.py, src/econflow/deposits/checking,
             src/econflow/deposits/currency.py, src/econflow/deposits/features.py,
             src/econflow/deposits/forecasting/forecast.py, src/econflow/deposits/forecasting/periods.py,
             src/econflow/deposits/forecasting/safes.py, src/econflow/deposits/forecasting/sums.py,
             src/econflow/deposits/forecasting/trials.py, src/econflow/deposits/ingesting,
             src/econflow/deposits/jobs/forecast.py, src/econflow/deposits/model_choice.py,
             src/econflow/deposits/model_file.py, src/econflow/deposits/models,
             src/econflow/deposits/panel.py, src/econflow/deposits/panel_file.py,
             src/econflow/deposits/printing.py, src/econflow/deposits/public_holidays.py,
             src/econflow/deposits/reading, src/econflow/deposits/reports/forecast_files.py,
             src/econflow/deposits/reports/series.py, src/econflow/deposits/reports/tables.py,
             src/econflow/deposits/reports/templates/forecast.html,
             src/econflow/deposits/reports/templates/series.js, src/econflow/deposits/rest_days.py,
             src/econflow/deposits/settings.py, src/econflow/errors.py, src/econflow/files.py,
             src/econflow/own_code.py, src/econflow/pages/__init__.py, src/econflow/pages/templates/page.css,
             src/econflow/pages/templates/page.html, src/econflow/params.py, src/econflow/progress.py,
             src/econflow/settings.py, src/econflow/startup.py, constraints.txt]
      params: [deposits.forecast]
      outs: ["reports/deposits/${key}-forecast"]
      metrics:
        - metrics/deposits/${key}-forecast.json: {cache: false}

  # Takes about half a CPU hour. It reads the datasets' panels, but DVC would refuse a frozen stage whose
  # inputs are not there yet. So run the rest first.
  thesis-tune:
    frozen: true
    cmd: python -m stages.deposits.thesis.tune
    deps: [stages/deposits/thesis/tune.py, own/deposits, stages/__init__.py, stages/deposits/thesis/params.py,
           stages/origin.py, src/econflow/cluster.py, src/econflow/deposits/backtesting.py,
           src/econflow/deposits/currency.py, src/econflow/deposits/features.py,
           src/econflow/deposits/ingesting, src/econflow/deposits/model_choice.py,
           src/econflow/deposits/model_file.py, src/econflow/deposits/models, src/econflow/deposits/panel.py,
           src/econflow/deposits/panel_file.py, src/econflow/deposits/printing.py,
           src/econflow/deposits/public_holidays.py, src/econflow/deposits/reading,
           src/econflow/deposits/rest_days.py, src/econflow/deposits/settings.py,
           src/econflow/deposits/thesis/design.py, src/econflow/deposits/thesis/preparation.py,
           src/econflow/deposits/thesis/tuned.py, src/econflow/deposits/tuning/leaves.py,
           src/econflow/deposits/tuning/objective.py, src/econflow/deposits/tuning/sampler.py,
           src/econflow/deposits/tuning/search.py, src/econflow/deposits/tuning/trials.py,
           src/econflow/errors.py, src/econflow/files.py, src/econflow/own_code.py, src/econflow/parallel.py,
           src/econflow/params.py, src/econflow/progress.py, src/econflow/settings.py,
           src/econflow/startup.py, constraints.txt]
    params: [thesis.preparation, thesis.tuning]
    outs:
      - results/thesis: {cache: false}

  thesis-standard:
    matrix: {dataset: "${thesis.datasets}", method: "${thesis.methods}"}
    cmd: python -m stages.deposits.thesis.errors ${item.dataset} ${item.method} standard
    deps: [stages/deposits/thesis/errors.py, results/thesis,
           "data/derived/deposits/${item.dataset}/panel.parquet", own/deposits, stages/__init__.py,
           stages/deposits/thesis/params.py, src/econflow/cluster.py, src/econflow/deposits/backtesting.py,
           src/econflow/deposits/currency.py, src/econflow/deposits/features.py,
           src/econflow/deposits/ingesting, src/econflow/deposits/model_choice.py,
           src/econflow/deposits/model_file.py, src/econflow/deposits/models, src/econflow/deposits/panel.py,
           src/econflow/deposits/panel_file.py, src/econflow/deposits/printing.py,
           src/econflow/deposits/public_holidays.py, src/econflow/deposits/reading,
           src/econflow/deposits/rest_days.py, src/econflow/deposits/settings.py,
           src/econflow/deposits/thesis/design.py, src/econflow/deposits/thesis/preparation.py,
           src/econflow/deposits/thesis/study.py, src/econflow/deposits/thesis/tuned.py,
           src/econflow/deposits/tuning/leaves.py, src/econflow/deposits/tuning/objective.py,
           src/econflow/deposits/tuning/sampler.py, src/econflow/deposits/tuning/search.py,
           src/econflow/deposits/tuning/trials.py, src/econflow/errors.py, src/econflow/files.py,
           src/econflow/own_code.py, src/econflow/parallel.py, src/econflow/params.py,
           src/econflow/progress.py, src/econflow/settings.py, src/econflow/startup.py, constraints.txt]
    params: [thesis.preparation, "thesis.profiles.${thesis.profile}"]
    outs: ["data/derived/thesis/${item.dataset}/${item.method}.standard.parquet"]

  thesis-with-peers:
    matrix: {dataset: "${thesis.datasets}", method: "${thesis.peer_methods}", features: "${thesis.peer_features}"}
    cmd: python -m stages.deposits.thesis.errors ${item.dataset} ${item.method} ${item.features}
    deps: [stages/deposits/thesis/errors.py, results/thesis,
           "data/derived/deposits/${item.dataset}/panel.parquet", own/deposits, stages/__init__.py,
           stages/deposits/thesis/params.py, src/econflow/cluster.py, src/econflow/deposits/backtesting.py,
           src/econflow/deposits/currency.py, src/econflow/deposits/features.py,
           src/econflow/deposits/ingesting, src/econflow/deposits/model_choice.py,
           src/econflow/deposits/model_file.py, src/econflow/deposits/models, src/econflow/deposits/panel.py,
           src/econflow/deposits/panel_file.py, src/econflow/deposits/printing.py,
           src/econflow/deposits/public_holidays.py, src/econflow/deposits/reading,
           src/econflow/deposits/rest_days.py, src/econflow/deposits/settings.py,
           src/econflow/deposits/thesis/design.py, src/econflow/deposits/thesis/preparation.py,
           src/econflow/deposits/thesis/study.py, src/econflow/deposits/thesis/tuned.py,
           src/econflow/deposits/tuning/leaves.py, src/econflow/deposits/tuning/objective.py,
           src/econflow/deposits/tuning/sampler.py, src/econflow/deposits/tuning/search.py,
           src/econflow/deposits/tuning/trials.py, src/econflow/errors.py, src/econflow/files.py,
           src/econflow/own_code.py, src/econflow/parallel.py, src/econflow/params.py,
           src/econflow/progress.py, src/econflow/settings.py, src/econflow/startup.py, constraints.txt]
    params: [thesis.preparation, "thesis.profiles.${thesis.profile}"]
    outs: ["data/derived/thesis/${item.dataset}/${item.method}.${item.features}.parquet"]

  thesis-peer-curve:
    matrix: {dataset: "${thesis.datasets}", method: "${thesis.peer_methods}"}
    cmd: python -m stages.deposits.thesis.peers ${item.dataset} ${item.method}
    deps: [stages/deposits/thesis/peers.py, results/thesis,
           "data/derived/deposits/${item.dataset}/panel.parquet", own/deposits, stages/__init__.py,
           stages/deposits/thesis/params.py, src/econflow/cluster.py, src/econflow/deposits/backtesting.py,
           src/econflow/deposits/currency.py, src/econflow/deposits/features.py,
           src/econflow/deposits/ingesting, src/econflow/deposits/model_choice.py,
           src/econflow/deposits/model_file.py, src/econflow/deposits/models, src/econflow/deposits/panel.py,
           src/econflow/deposits/panel_file.py, src/econflow/deposits/printing.py,
           src/econflow/deposits/public_holidays.py, src/econflow/deposits/reading,
           src/econflow/deposits/rest_days.py, src/econflow/deposits/settings.py,
           src/econflow/deposits/thesis/design.py, src/econflow/deposits/thesis/preparation.py,
           src/econflow/deposits/thesis/study.py, src/econflow/deposits/thesis/tuned.py,
           src/econflow/deposits/tuning/leaves.py, src/econflow/deposits/tuning/objective.py,
           src/econflow/deposits/tuning/sampler.py, src/econflow/deposits/tuning/search.py,
           src/econflow/deposits/tuning/trials.py, src/econflow/errors.py, src/econflow/files.py,
           src/econflow/own_code.py, src/econflow/parallel.py, src/econflow/params.py,
           src/econflow/progress.py, src/econflow/settings.py, src/econflow/startup.py, constraints.txt]
    params: [thesis.preparation, "thesis.profiles.${thesis.profile}"]
    outs: ["data/derived/thesis/${item.dataset}/${item.method}.peers.parquet"]

  thesis-report:
    foreach: ${thesis.datasets}
    do:
      cmd: python -m stages.deposits.thesis.report ${item}
      deps: [stages/deposits/thesis/report.py, results/thesis, "data/derived/deposits/${item}/panel.parquet",
             "data/derived/thesis/${item}", stages/__init__.py, stages/deposits/thesis/params.py,
             src/econflow/cluster.py, src/econflow/deposits/backtesting.py, src/econflow/deposits/currency.py,
             src/econflow/deposits/features.py, src/econflow/deposits/ingesting,
             src/econflow/deposits/model_choice.py, src/econflow/deposits/model_file.py,
             src/econflow/deposits/models, src/econflow/deposits/panel.py,
             src/econflow/deposits/panel_file.py, src/econflow/deposits/printing.py,
             src/econflow/deposits/public_holidays.py, src/econflow/deposits/reading,
             src/econflow/deposits/rest_days.py, src/econflow/deposits/settings.py,
             src/econflow/deposits/thesis/design.py, src/econflow/deposits/thesis/figures.py,
             src/econflow/deposits/thesis/findings.py, src/econflow/deposits/thesis/preparation.py,
             src/econflow/deposits/thesis/report.py, src/econflow/deposits/thesis/study.py,
             src/econflow/deposits/thesis/summary.py, src/econflow/deposits/thesis/templates/findings.html,
             src/econflow/deposits/thesis/templates/overview.html,
             src/econflow/deposits/thesis/templates/study.html, src/econflow/deposits/thesis/tuned.py,
             src/econflow/deposits/tuning/leaves.py, src/econflow/deposits/tuning/objective.py,
             src/econflow/deposits/tuning/sampler.py, src/econflow/deposits/tuning/search.py,
             src/econflow/deposits/tuning/trials.py, src/econflow/errors.py, src/econflow/files.py,
             src/econflow/own_code.py, src/econflow/pages/__init__.py, src/econflow/pages/figures.py,
             src/econflow/pages/templates/page.css, src/econflow/pages/templates/page.html,
             src/econflow/parallel.py, src/econflow/params.py, src/econflow/progress.py,
             src/econflow/settings.py, src/econflow/startup.py, constraints.txt]
      params: [thesis.preparation, thesis.methods, thesis.peer_methods, thesis.peer_features,
               "thesis.profiles.${thesis.profile}"]
      outs: ["reports/thesis-${item}.html"]
      metrics:
        - metrics/thesis/${item}.json: {cache: false}

  thesis-findings:
    cmd: python -m stages.deposits.thesis.findings
    deps: [stages/deposits/thesis/findings.py, metrics/thesis, stages/__init__.py,
           stages/deposits/thesis/params.py, src/econflow/cluster.py, src/econflow/deposits/backtesting.py,
           src/econflow/deposits/currency.py, src/econflow/deposits/features.py,
           src/econflow/deposits/ingesting, src/econflow/deposits/model_choice.py,
           src/econflow/deposits/model_file.py, src/econflow/deposits/models, src/econflow/deposits/panel.py,
           src/econflow/deposits/panel_file.py, src/econflow/deposits/printing.py,
           src/econflow/deposits/public_holidays.py, src/econflow/deposits/reading,
           src/econflow/deposits/rest_days.py, src/econflow/deposits/settings.py,
           src/econflow/deposits/thesis/design.py, src/econflow/deposits/thesis/figures.py,
           src/econflow/deposits/thesis/findings.py, src/econflow/deposits/thesis/preparation.py,
           src/econflow/deposits/thesis/report.py, src/econflow/deposits/thesis/study.py,
           src/econflow/deposits/thesis/summary.py, src/econflow/deposits/thesis/templates/findings.html,
           src/econflow/deposits/thesis/templates/overview.html,
           src/econflow/deposits/thesis/templates/study.html, src/econflow/deposits/thesis/tuned.py,
           src/econflow/deposits/tuning/leaves.py, src/econflow/deposits/tuning/objective.py,
           src/econflow/deposits/tuning/sampler.py, src/econflow/deposits/tuning/search.py,
           src/econflow/deposits/tuning/trials.py, src/econflow/errors.py, src/econflow/files.py,
           src/econflow/own_code.py, src/econflow/pages/__init__.py, src/econflow/pages/figures.py,
           src/econflow/pages/templates/page.css, src/econflow/pages/templates/page.html,
           src/econflow/parallel.py, src/econflow/params.py, src/econflow/progress.py,
           src/econflow/settings.py, src/econflow/startup.py, constraints.txt]
    params: [thesis.datasets, "thesis.profiles.${thesis.profile}"]
    outs: [reports/thesis.html]

  games-solve:
    cmd: python -m stages.games.solve
    deps: [stages/games/solve.py, own/games, stages/__init__.py, stages/games/params.py,
           src/econflow/cluster.py, src/econflow/errors.py, src/econflow/files.py,
           src/econflow/games/answering.py, src/econflow/games/approximation.py,
           src/econflow/games/archives.py, src/econflow/games/axelrod_players.py,
           src/econflow/games/diagram.py, src/econflow/games/duel/settings.py,
           src/econflow/games/evolution.py, src/econflow/games/explanation.py, src/econflow/games/game.py,
           src/econflow/games/incentives.py, src/econflow/games/learning/arena.py,
           src/econflow/games/learning/q, src/econflow/games/learning/seeding.py,
           src/econflow/games/learning/stored.py, src/econflow/games/lookalikes.py,
           src/econflow/games/matches.py, src/econflow/games/named_games.py, src/econflow/games/opponents.py,
           src/econflow/games/perfection.py, src/econflow/games/planning.py, src/econflow/games/players.py,
           src/econflow/games/reports.py, src/econflow/games/rule_search.py,
           src/econflow/games/short_rules.py, src/econflow/games/side.py, src/econflow/games/simulation.py,
           src/econflow/games/solving.py, src/econflow/games/stage_game.py, src/econflow/games/storage.py,
           src/econflow/games/strategies, src/econflow/games/strategy.py, src/econflow/games/table.py,
           src/econflow/games/tables.py, src/econflow/games/templates/answers.html,
           src/econflow/games/templates/tournament.html, src/econflow/games/tournament.py,
           src/econflow/own_code.py, src/econflow/pages/__init__.py, src/econflow/pages/figures.py,
           src/econflow/pages/templates/page.css, src/econflow/pages/templates/page.html,
           src/econflow/parallel.py, src/econflow/params.py, src/econflow/progress.py,
           src/econflow/settings.py, src/econflow/startup.py, constraints.txt]
    params: [games.game, games.solve]
    outs: [reports/games-answers.html]
    metrics:
      - metrics/games/exploitability.json: {cache: false}

  games-tournament:
    cmd: python -m stages.games.tournament
    deps: [stages/games/tournament.py, own/games, stages/__init__.py, stages/games/params.py,
           src/econflow/cluster.py, src/econflow/errors.py, src/econflow/files.py,
           src/econflow/games/answering.py, src/econflow/games/approximation.py,
           src/econflow/games/archives.py, src/econflow/games/axelrod_players.py,
           src/econflow/games/diagram.py, src/econflow/games/duel/settings.py,
           src/econflow/games/evolution.py, src/econflow/games/explanation.py, src/econflow/games/game.py,
           src/econflow/games/incentives.py, src/econflow/games/learning/arena.py,
           src/econflow/games/learning/q, src/econflow/games/learning/seeding.py,
           src/econflow/games/learning/stored.py, src/econflow/games/lookalikes.py,
           src/econflow/games/matches.py, src/econflow/games/named_games.py, src/econflow/games/opponents.py,
           src/econflow/games/perfection.py, src/econflow/games/planning.py, src/econflow/games/players.py,
           src/econflow/games/reports.py, src/econflow/games/rule_search.py,
           src/econflow/games/short_rules.py, src/econflow/games/side.py, src/econflow/games/simulation.py,
           src/econflow/games/solving.py, src/econflow/games/stage_game.py, src/econflow/games/storage.py,
           src/econflow/games/strategies, src/econflow/games/strategy.py, src/econflow/games/table.py,
           src/econflow/games/tables.py, src/econflow/games/templates/answers.html,
           src/econflow/games/templates/tournament.html, src/econflow/games/tournament.py,
           src/econflow/own_code.py, src/econflow/pages/__init__.py, src/econflow/pages/figures.py,
           src/econflow/pages/templates/page.css, src/econflow/pages/templates/page.html,
           src/econflow/parallel.py, src/econflow/params.py, src/econflow/progress.py,
           src/econflow/settings.py, src/econflow/startup.py, constraints.txt]
    params: [games.game, games.tournament]
    outs: [data/derived/games/tournament, reports/games-tournament.html]
    metrics:
      - metrics/games/tournament.json: {cache: false}

  games-duel:
    cmd: python -m stages.games.duel
    deps: [stages/games/duel.py, own/games, stages/__init__.py, stages/games/params.py,
           src/econflow/cluster.py, src/econflow/errors.py, src/econflow/files.py,
           src/econflow/games/approximation.py, src/econflow/games/archives.py,
           src/econflow/games/axelrod_players.py, src/econflow/games/duel/learners.py,
           src/econflow/games/duel/outcome.py, src/econflow/games/duel/report.py,
           src/econflow/games/duel/running.py, src/econflow/games/duel/settings.py,
           src/econflow/games/duel/templates/duel.html, src/econflow/games/evolution.py,
           src/econflow/games/game.py, src/econflow/games/learning/arena.py, src/econflow/games/learning/q,
           src/econflow/games/learning/seeding.py, src/econflow/games/learning/stored.py,
           src/econflow/games/lookalikes.py, src/econflow/games/matches.py, src/econflow/games/named_games.py,
           src/econflow/games/opponents.py, src/econflow/games/perfection.py, src/econflow/games/planning.py,
           src/econflow/games/players.py, src/econflow/games/side.py, src/econflow/games/simulation.py,
           src/econflow/games/solving.py, src/econflow/games/stage_game.py, src/econflow/games/storage.py,
           src/econflow/games/strategies, src/econflow/games/strategy.py, src/econflow/games/table.py,
           src/econflow/games/tables.py, src/econflow/games/tournament.py, src/econflow/own_code.py,
           src/econflow/pages/__init__.py, src/econflow/pages/figures.py,
           src/econflow/pages/templates/page.css, src/econflow/pages/templates/page.html,
           src/econflow/parallel.py, src/econflow/params.py, src/econflow/progress.py,
           src/econflow/settings.py, src/econflow/startup.py, constraints.txt]
    params: [games.duel]
    outs: [data/derived/games/duel, reports/games-duel.html]
    metrics:
      - metrics/games/duel.json: {cache: false}

  games-learn-methods:
    cmd: python -m stages.games.learning.methods
    deps: [stages/games/learning/methods.py, own/games, stages/__init__.py, stages/games/learning/params.py,
           src/econflow/cluster.py, src/econflow/errors.py, src/econflow/files.py,
           src/econflow/games/approximation.py, src/econflow/games/archives.py,
           src/econflow/games/axelrod_players.py, src/econflow/games/game.py,
           src/econflow/games/learning/arena.py, src/econflow/games/learning/evaluation.py,
           src/econflow/games/learning/methods.py, src/econflow/games/learning/modelling,
           src/econflow/games/learning/q, src/econflow/games/learning/seeding.py,
           src/econflow/games/learning/stored.py, src/econflow/games/learning/study/claims.py,
           src/econflow/games/learning/study/design.py, src/econflow/games/learning/study/findings.py,
           src/econflow/games/learning/study/running.py, src/econflow/games/learning/study/variants.py,
           src/econflow/games/learning/training.py, src/econflow/games/lookalikes.py,
           src/econflow/games/matches.py, src/econflow/games/named_games.py, src/econflow/games/opponents.py,
           src/econflow/games/planning.py, src/econflow/games/players.py, src/econflow/games/side.py,
           src/econflow/games/simulation.py, src/econflow/games/solving.py, src/econflow/games/stage_game.py,
           src/econflow/games/storage.py, src/econflow/games/strategies, src/econflow/games/strategy.py,
           src/econflow/games/table.py, src/econflow/own_code.py, src/econflow/parallel.py,
           src/econflow/params.py, src/econflow/progress.py, src/econflow/settings.py,
           src/econflow/startup.py, constraints.txt]
    params: [learning.game, "learning.profiles.${learning.profile}"]
    outs: [data/derived/games/learning/methods]

  games-learn-switches:
    cmd: python -m stages.games.learning.switches
    deps: [stages/games/learning/switches.py, own/games, stages/__init__.py, stages/games/learning/params.py,
           src/econflow/cluster.py, src/econflow/errors.py, src/econflow/files.py,
           src/econflow/games/approximation.py, src/econflow/games/archives.py,
           src/econflow/games/axelrod_players.py, src/econflow/games/game.py,
           src/econflow/games/learning/arena.py, src/econflow/games/learning/evaluation.py,
           src/econflow/games/learning/methods.py, src/econflow/games/learning/modelling,
           src/econflow/games/learning/q, src/econflow/games/learning/seeding.py,
           src/econflow/games/learning/stored.py, src/econflow/games/learning/study/claims.py,
           src/econflow/games/learning/study/design.py, src/econflow/games/learning/study/findings.py,
           src/econflow/games/learning/study/running.py, src/econflow/games/learning/study/variants.py,
           src/econflow/games/learning/training.py, src/econflow/games/lookalikes.py,
           src/econflow/games/matches.py, src/econflow/games/named_games.py, src/econflow/games/opponents.py,
           src/econflow/games/planning.py, src/econflow/games/players.py, src/econflow/games/side.py,
           src/econflow/games/simulation.py, src/econflow/games/solving.py, src/econflow/games/stage_game.py,
           src/econflow/games/storage.py, src/econflow/games/strategies, src/econflow/games/strategy.py,
           src/econflow/games/table.py, src/econflow/own_code.py, src/econflow/parallel.py,
           src/econflow/params.py, src/econflow/progress.py, src/econflow/settings.py,
           src/econflow/startup.py, constraints.txt]
    params: [learning.game, "learning.profiles.${learning.profile}"]
    outs: [data/derived/games/learning/switches]

  # Takes up to two CPU hours. To rerun it: dvc unfreeze games-learn-full, dvc repro, dvc freeze games-learn-full.
  games-learn-full:
    frozen: true
    cmd: python -m stages.games.learning.full
    deps: [stages/games/learning/full.py, own/games, stages/__init__.py, stages/games/learning/params.py,
           stages/origin.py, src/econflow/cluster.py, src/econflow/errors.py, src/econflow/files.py,
           src/econflow/games/approximation.py, src/econflow/games/archives.py,
           src/econflow/games/axelrod_players.py, src/econflow/games/game.py,
           src/econflow/games/learning/arena.py, src/econflow/games/learning/evaluation.py,
           src/econflow/games/learning/methods.py, src/econflow/games/learning/modelling,
           src/econflow/games/learning/q, src/econflow/games/learning/seeding.py,
           src/econflow/games/learning/stored.py, src/econflow/games/learning/study/claims.py,
           src/econflow/games/learning/study/design.py, src/econflow/games/learning/study/findings.py,
           src/econflow/games/learning/study/running.py, src/econflow/games/learning/study/variants.py,
           src/econflow/games/learning/training.py, src/econflow/games/lookalikes.py,
           src/econflow/games/matches.py, src/econflow/games/named_games.py, src/econflow/games/opponents.py,
           src/econflow/games/planning.py, src/econflow/games/players.py, src/econflow/games/side.py,
           src/econflow/games/simulation.py, src/econflow/games/solving.py, src/econflow/games/stage_game.py,
           src/econflow/games/storage.py, src/econflow/games/strategies, src/econflow/games/strategy.py,
           src/econflow/games/table.py, src/econflow/own_code.py, src/econflow/parallel.py,
           src/econflow/params.py, src/econflow/progress.py, src/econflow/settings.py,
           src/econflow/startup.py, constraints.txt]
    params: [learning.game, learning.profiles.full]
    outs:
      - results/learning: {cache: false}

  games-learn-report:
    cmd: python -m stages.games.learning.report
    deps: [stages/games/learning/report.py, data/derived/games/learning/methods,
           data/derived/games/learning/switches, results/learning, stages/__init__.py,
           stages/games/learning/params.py, src/econflow/cluster.py, src/econflow/errors.py,
           src/econflow/files.py, src/econflow/games/approximation.py, src/econflow/games/archives.py,
           src/econflow/games/axelrod_players.py, src/econflow/games/game.py,
           src/econflow/games/learning/arena.py, src/econflow/games/learning/evaluation.py,
           src/econflow/games/learning/methods.py, src/econflow/games/learning/modelling,
           src/econflow/games/learning/q, src/econflow/games/learning/seeding.py,
           src/econflow/games/learning/stored.py, src/econflow/games/learning/study/claims.py,
           src/econflow/games/learning/study/design.py, src/econflow/games/learning/study/exhibits.py,
           src/econflow/games/learning/study/figures.py, src/econflow/games/learning/study/findings.py,
           src/econflow/games/learning/study/report.py, src/econflow/games/learning/study/running.py,
           src/econflow/games/learning/study/templates/study.html,
           src/econflow/games/learning/study/variants.py, src/econflow/games/learning/training.py,
           src/econflow/games/lookalikes.py, src/econflow/games/matches.py, src/econflow/games/named_games.py,
           src/econflow/games/opponents.py, src/econflow/games/planning.py, src/econflow/games/players.py,
           src/econflow/games/side.py, src/econflow/games/simulation.py, src/econflow/games/solving.py,
           src/econflow/games/stage_game.py, src/econflow/games/storage.py, src/econflow/games/strategies,
           src/econflow/games/strategy.py, src/econflow/games/table.py, src/econflow/own_code.py,
           src/econflow/pages/__init__.py, src/econflow/pages/figures.py,
           src/econflow/pages/templates/page.css, src/econflow/pages/templates/page.html,
           src/econflow/parallel.py, src/econflow/params.py, src/econflow/progress.py,
           src/econflow/settings.py, src/econflow/startup.py, constraints.txt]
    params: [learning.game, "learning.profiles.${learning.profile}"]
    outs: [reports/games-learning.html]
    metrics:
      - metrics/games/learning.json: {cache: false}

  markov-solve:
    cmd: python -m stages.markov.solve
    deps: [stages/markov/solve.py, stages/__init__.py, src/econflow/cluster.py, src/econflow/errors.py,
           src/econflow/files.py, src/econflow/markov/chain.py, src/econflow/markov/cold_start.py,
           src/econflow/markov/cores.py, src/econflow/markov/counts.py, src/econflow/markov/elimination.py,
           src/econflow/markov/exhibits.py, src/econflow/markov/histories.py, src/econflow/markov/learners.py,
           src/econflow/markov/limit.py, src/econflow/markov/processes.py, src/econflow/markov/scores.py,
           src/econflow/markov/simulation.py, src/econflow/markov/solving.py,
           src/econflow/markov/stationary.py, src/econflow/markov/study.py, src/econflow/markov/tables.py,
           src/econflow/parallel.py, src/econflow/params.py, src/econflow/progress.py,
           src/econflow/settings.py, src/econflow/startup.py, constraints.txt]
    params: [markov.learners, markov.rounds]
    outs: [data/derived/markov/switching.csv]
    metrics:
      - metrics/markov/long-run.json: {cache: false}

  markov-long-window:
    cmd: python -m stages.markov.long_window
    deps: [stages/markov/long_window.py, stages/__init__.py, src/econflow/cluster.py, src/econflow/errors.py,
           src/econflow/files.py, src/econflow/markov/chain.py, src/econflow/markov/cold_start.py,
           src/econflow/markov/cores.py, src/econflow/markov/counts.py, src/econflow/markov/elimination.py,
           src/econflow/markov/exhibits.py, src/econflow/markov/histories.py, src/econflow/markov/learners.py,
           src/econflow/markov/limit.py, src/econflow/markov/processes.py, src/econflow/markov/scores.py,
           src/econflow/markov/simulation.py, src/econflow/markov/solving.py,
           src/econflow/markov/stationary.py, src/econflow/markov/study.py, src/econflow/markov/tables.py,
           src/econflow/parallel.py, src/econflow/params.py, src/econflow/progress.py,
           src/econflow/settings.py, src/econflow/startup.py, constraints.txt]
    params: [markov.learners, markov.rounds, markov.long_window]
    outs: [data/derived/markov/long-window.csv]
    metrics:
      - metrics/markov/long-window.json: {cache: false}

  markov-estimates:
    cmd: python -m stages.markov.estimates
    deps: [stages/markov/estimates.py, stages/__init__.py, src/econflow/cluster.py, src/econflow/errors.py,
           src/econflow/files.py, src/econflow/markov/chain.py, src/econflow/markov/cold_start.py,
           src/econflow/markov/cores.py, src/econflow/markov/counts.py, src/econflow/markov/elimination.py,
           src/econflow/markov/exhibits.py, src/econflow/markov/histories.py, src/econflow/markov/learners.py,
           src/econflow/markov/limit.py, src/econflow/markov/processes.py, src/econflow/markov/scores.py,
           src/econflow/markov/simulation.py, src/econflow/markov/solving.py,
           src/econflow/markov/stationary.py, src/econflow/markov/study.py, src/econflow/markov/tables.py,
           src/econflow/parallel.py, src/econflow/params.py, src/econflow/progress.py,
           src/econflow/settings.py, src/econflow/startup.py, constraints.txt]
    params: [markov.learners, markov.longest_order]
    outs: [data/derived/markov/estimates.csv]

  markov-map:
    cmd: python -m stages.markov.memory_map
    deps: [stages/markov/memory_map.py, stages/__init__.py, src/econflow/cluster.py, src/econflow/errors.py,
           src/econflow/files.py, src/econflow/markov/chain.py, src/econflow/markov/cold_start.py,
           src/econflow/markov/cores.py, src/econflow/markov/counts.py, src/econflow/markov/elimination.py,
           src/econflow/markov/exhibits.py, src/econflow/markov/histories.py, src/econflow/markov/learners.py,
           src/econflow/markov/limit.py, src/econflow/markov/processes.py, src/econflow/markov/scores.py,
           src/econflow/markov/simulation.py, src/econflow/markov/solving.py,
           src/econflow/markov/stationary.py, src/econflow/markov/study.py, src/econflow/markov/tables.py,
           src/econflow/parallel.py, src/econflow/params.py, src/econflow/progress.py,
           src/econflow/settings.py, src/econflow/startup.py, constraints.txt]
    params: [markov.learners, markov.rounds, markov.map]
    outs: [data/derived/markov/map.csv]

  markov-report:
    cmd: python -m stages.markov.report
    deps: [stages/markov/report.py, metrics/markov/long-run.json, data/derived/markov/switching.csv,
           data/derived/markov/long-window.csv, data/derived/markov/estimates.csv,
           data/derived/markov/map.csv, stages/__init__.py, src/econflow/errors.py, src/econflow/files.py,
           src/econflow/markov/chain.py, src/econflow/markov/cold_start.py, src/econflow/markov/cores.py,
           src/econflow/markov/counts.py, src/econflow/markov/elimination.py, src/econflow/markov/exhibits.py,
           src/econflow/markov/figures.py, src/econflow/markov/histories.py, src/econflow/markov/learners.py,
           src/econflow/markov/processes.py, src/econflow/markov/report.py, src/econflow/markov/stationary.py,
           src/econflow/markov/study.py, src/econflow/markov/summary.py,
           src/econflow/markov/templates/report.html, src/econflow/pages/__init__.py,
           src/econflow/pages/figures.py, src/econflow/pages/templates/page.css,
           src/econflow/pages/templates/page.html, src/econflow/params.py, src/econflow/settings.py,
           src/econflow/startup.py, constraints.txt]
    params: [markov]
    outs: [data/derived/markov/figures, reports/markov.html]

  sponsored-solve:
    cmd: python -m stages.sponsored.solve
    deps: [stages/sponsored/solve.py, stages/__init__.py, src/econflow/errors.py, src/econflow/files.py,
           src/econflow/params.py, src/econflow/settings.py, src/econflow/sponsored/boundaries.py,
           src/econflow/sponsored/equilibrium.py, src/econflow/sponsored/market.py,
           src/econflow/sponsored/outcome.py, src/econflow/sponsored/policy.py,
           src/econflow/sponsored/saving.py, src/econflow/sponsored/study.py, src/econflow/startup.py,
           constraints.txt]
    params: [sponsored]
    outs: [data/derived/sponsored/tables]
    metrics:
      - metrics/sponsored/equilibrium.json: {cache: false}

  sponsored-report:
    cmd: python -m stages.sponsored.report
    deps: [stages/sponsored/report.py, data/derived/sponsored/tables, stages/__init__.py,
           src/econflow/errors.py, src/econflow/files.py, src/econflow/pages/__init__.py,
           src/econflow/pages/figures.py, src/econflow/pages/templates/page.css,
           src/econflow/pages/templates/page.html, src/econflow/params.py, src/econflow/settings.py,
           src/econflow/sponsored/boundaries.py, src/econflow/sponsored/equilibrium.py,
           src/econflow/sponsored/figures.py, src/econflow/sponsored/labels.py,
           src/econflow/sponsored/market.py, src/econflow/sponsored/outcome.py,
           src/econflow/sponsored/policy.py, src/econflow/sponsored/report.py,
           src/econflow/sponsored/study.py, src/econflow/sponsored/summary.py,
           src/econflow/sponsored/templates/report.html, src/econflow/startup.py, constraints.txt]
    params: [sponsored]
    outs: [data/derived/sponsored/figures, reports/sponsored.html]

  index:
    cmd: python -m stages.index
    deps: [stages/index.py, stages/__init__.py, src/econflow/errors.py, src/econflow/files.py,
           src/econflow/pages/__init__.py, src/econflow/pages/index.py,
           src/econflow/pages/templates/index.html, src/econflow/pages/templates/page.css,
           src/econflow/pages/templates/page.html, src/econflow/params.py, src/econflow/settings.py,
           src/econflow/startup.py, constraints.txt]
    params: [deposits.datasets]
    outs: [reports/index.html]
