"""The thesis's methods on the reference panels: beside the reference errors, with times and findings."""

import time

from benchmarks.panels import SCORED_STORES, TEST_DAYS, panel_arguments, print_table, read_panel, verdict
from econflow.deposits import make_model
from econflow.deposits.thesis.design import Design, Profile, Run
from econflow.deposits.thesis.findings import FINDINGS, verdicts
from econflow.deposits.thesis.preparation import Preparation, prepare
from econflow.deposits.thesis.study import Study, store_errors
from econflow.deposits.thesis.summary import failures

# Mean RMSE from an independent implementation, whose forests have 200 trees.
REFERENCE = {
    Run("mean"): {"rossmann": 3256.21, "nn5": 9.43, "bakery": 147.52, "chicago": 1294.26},
    Run("forest"): {"rossmann": 1494.28, "nn5": 6.64, "bakery": 81.43, "chicago": 466.1},
    Run("pls", "pure-nowcast"): {"rossmann": 558.08, "nn5": 5.36, "bakery": 63.22, "chicago": 233.03},
    Run("forest", "pure-nowcast"): {"rossmann": 578.02, "nn5": 5.19, "bakery": 60.78, "chicago": 235.1},
}
PROFILE = Profile(settings={"forest": {"trees": 200}, "forest:full": {"trees": 50}})
RUNS = Design(peer_features=("full", "pure-nowcast")).runs


def timed_study(name, folder, runs):
    """The reference protocol filters no store. CPU time counts this process, so run it on one core."""
    data = prepare(read_panel(name, folder), Preparation(active_days=None, test_days=TEST_DAYS))
    stores = data.panel.stores.index.get_indexer(SCORED_STORES[name])
    errors, seconds = {}, {}
    for run in runs:
        make_model(run.method)  # no method pays for its imports
        start = time.process_time()
        errors[run] = store_errors(data, run, stores, PROFILE.settings_of(run))
        fitted = data.panel.stores if run.method in ("pooled", "mean") else stores
        seconds[run] = (time.process_time() - start) / len(fitted)
        print(
            f"{name}, {run.label}: {errors[run]['test'].mean():.5g}, {seconds[run]:.3f} s a store", flush=True
        )
    return Study(data, PROFILE, errors, {}), seconds


def main():
    parser = panel_arguments(__doc__)
    parser.add_argument("--reference-only", action="store_true", help="skip the runs without a reference")
    arguments = parser.parse_args()
    runs = list(REFERENCE) if arguments.reference_only else RUNS
    results = {name: timed_study(name, arguments.folder, runs) for name in arguments.panels}
    studies = {name: study for name, (study, _) in results.items()}

    def beside_reference(run, name):
        error, reference = studies[name].test_errors(run).mean(), REFERENCE[run][name]
        return (
            f"{error:.4g} / {reference:.4g} = {error / reference:.3f}, {verdict(error <= 1.03 * reference)}"
        )

    def judged(study, key):
        result = verdicts(study)[key]
        return f"{result.verdict}: {result.value:+.1%} ({result.low:+.1%} to {result.high:+.1%})"

    heading = "Ours / reference; target at most 1.03"
    print_table(
        [{heading: run.label} | {name: beside_reference(run, name) for name in studies} for run in REFERENCE]
    )
    print_table(
        [
            {"Mean RMSE (CPU seconds a store)": run.label}
            | {
                name: f"{study.test_errors(run).mean():.4g} ({seconds[run]:.3f})"
                for name, (study, seconds) in results.items()
            }
            for run in runs
        ]
    )
    print_table(
        [
            {"Finding": finding.claim} | {name: judged(study, key) for name, study in studies.items()}
            for key, finding in FINDINGS.items()
        ]
    )
    print("Failed stores:", {name: failures(study) for name, study in studies.items()})


if __name__ == "__main__":
    main()
