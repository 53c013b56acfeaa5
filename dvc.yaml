stages:
  deposits-simulate:
    cmd: python -m stages.deposits.simulate
    deps: [stages/deposits/simulate.py,
           src/econflow/deposits, src/econflow/errors.py, src/econflow/files.py, src/econflow/params.py,
           src/econflow/progress.py, src/econflow/settings.py, stages/deposits/dataset.py]
    params: [deposits.simulation]
    outs: [data/derived/simulation]

  deposits-ingest:
    foreach: ${deposits.datasets}
    do:
      cmd: python -m stages.deposits.ingest ${key}
      deps: [stages/deposits/ingest.py, "${item.path}",
             src/econflow/deposits, src/econflow/errors.py, src/econflow/files.py, src/econflow/params.py,
             src/econflow/progress.py, src/econflow/settings.py, stages/deposits/dataset.py]
      params: ["deposits.datasets.${key}"]
      outs: ["data/derived/deposits/${key}/ingested"]

  deposits-convert:
    foreach: ${deposits.datasets}
    do:
      cmd: python -m stages.deposits.convert ${key}
      deps: [stages/deposits/convert.py, "data/derived/deposits/${key}/ingested", "${item.path}",
             src/econflow/deposits, src/econflow/errors.py, src/econflow/files.py, src/econflow/params.py,
             src/econflow/progress.py, src/econflow/settings.py, stages/deposits/dataset.py]
      params: ["deposits.datasets.${key}"]
      outs: ["data/derived/deposits/${key}/panel.parquet"]

  deposits-features:
    foreach: ${deposits.datasets}
    do:
      cmd: python -m stages.deposits.features ${key}
      deps: [stages/deposits/features.py, "data/derived/deposits/${key}/panel.parquet",
             src/econflow/deposits, src/econflow/errors.py, src/econflow/files.py, src/econflow/params.py,
             src/econflow/progress.py, src/econflow/settings.py, stages/deposits/dataset.py]
      outs: ["data/derived/deposits/${key}/features.parquet"]

  deposits-train:
    foreach: ${deposits.datasets}
    do:
      cmd: python -m stages.deposits.train ${key}
      deps: [stages/deposits/train.py, "data/derived/deposits/${key}/panel.parquet",
             "data/derived/deposits/${key}/features.parquet",
             src/econflow/deposits, src/econflow/errors.py, src/econflow/files.py, src/econflow/params.py,
             src/econflow/progress.py, src/econflow/settings.py, stages/deposits/dataset.py]
      params: [deposits.model, deposits.pooled, deposits.backtest]
      outs: ["data/derived/deposits/${key}/models"]

  deposits-evaluate:
    foreach: ${deposits.datasets}
    do:
      cmd: python -m stages.deposits.evaluate ${key}
      deps: [stages/deposits/evaluate.py, "data/derived/deposits/${key}/panel.parquet",
             "data/derived/deposits/${key}/features.parquet", "data/derived/deposits/${key}/models",
             src/econflow/deposits, src/econflow/errors.py, src/econflow/files.py, src/econflow/params.py,
             src/econflow/progress.py, src/econflow/settings.py, stages/deposits/dataset.py]
      params: [deposits.model, deposits.backtest, deposits.check.review_share]
      outs: ["data/derived/deposits/${key}/backtest"]
      metrics:
        - metrics/deposits/${key}.json: {cache: false}
      plots:
        - metrics/deposits/${key}-weeks.csv: {cache: false, x: week, y: "${deposits.model}", y_label: mean RMSE}

  deposits-check:
    foreach: ${deposits.datasets}
    do:
      cmd: python -m stages.deposits.check ${key}
      deps: [stages/deposits/check.py, "data/derived/deposits/${key}/panel.parquet",
             "data/derived/deposits/${key}/features.parquet", "${item.path}", src/econflow/pages,
             src/econflow/deposits, src/econflow/errors.py, src/econflow/files.py, src/econflow/params.py,
             src/econflow/progress.py, src/econflow/settings.py, stages/deposits/dataset.py]
      params: [deposits.pooled, deposits.check, deposits.checked_days]
      outs: ["reports/deposits/${key}-check"]
      metrics:
        - metrics/deposits/${key}-check.json: {cache: false}

  deposits-report:
    foreach: ${deposits.datasets}
    do:
      cmd: python -m stages.deposits.report ${key}
      deps: [stages/deposits/report.py, "data/derived/deposits/${key}/backtest", src/econflow/pages,
             src/econflow/deposits, src/econflow/errors.py, src/econflow/files.py, src/econflow/params.py,
             src/econflow/progress.py, src/econflow/settings.py, stages/deposits/dataset.py]
      outs: ["reports/deposits/${key}.html"]
