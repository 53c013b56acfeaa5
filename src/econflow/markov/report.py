"""Save each figure as SVG and PDF with its table, and put them on one page."""

from functools import partial
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from econflow.markov import figures, summary
from econflow.markov.exhibits import Tables, figure_tables, save_table
from econflow.markov.learners import OUTCOMES
from econflow.markov.study import Study
from econflow.pages import render_page
from econflow.pages.figures import figure_svg

DRAWINGS = {
    "switching": figures.switching,
    "figure-1": figures.over_memory,
    "figure-2": figures.errors,
    "map": figures.cooperation_map,
}


def save_figures(study: Study, result: dict[str, Any], solved: Tables, folder: Path) -> str:
    """Write the figures and their tables into `folder`, and return the page that shows them."""
    tables, pictures = figure_tables(solved), {}

    def draw(name: str, figure: Figure) -> None:
        DRAWINGS[name](figure, tables[name])
        figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})

    for name, table in tables.items():
        save_table(folder / f"{name}.csv", table)
        pictures[name] = figure_svg(partial(draw, name), height=4.2)
        (folder / f"{name}.svg").write_bytes(pictures[name].encode())
    save_table(folder / "long-window.csv", solved["long-window"])
    estimates = solved["estimates"]
    return render_page(
        __package__,
        "report.html",
        study=study,
        result=result,
        summary=summary,
        outcomes=OUTCOMES,
        pictures=pictures,
        window=solved["long-window"].set_index("law"),
        limit=estimates[estimates["method"] == "infinite"].set_index("memory"),
        shift=estimates.query(f"method == 'shift' and size == {study.orders[-1]}").set_index("memory"),
        gaps=any(table[list(OUTCOMES)].isna().any(axis=None) for table in solved.values()),
    )
