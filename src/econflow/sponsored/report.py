"""Save each figure as SVG and PDF, and put them on one page."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure

from econflow.pages import render_page
from econflow.pages.figures import figure_svg
from econflow.sponsored import figures, summary
from econflow.sponsored.policy import compare
from econflow.sponsored.study import Study, Tables, map_name


def save_figures(study: Study, tables: Tables, folder: Path) -> str:
    """Write the figures into `folder`, and return the page that shows them."""
    drawings: dict[str, Callable[..., None]] = {
        "figure-2": partial(figures.regimes, study=study),
        "figure-3": figures.capacity,
        "figure-4": figures.income,
        "figure-5": figures.capacity,
    }
    for across, up in study.maps:
        drawings[map_name(across, up)] = partial(figures.parameter_map, study=study, across=across, up=up)

    def draw(name: str, figure: Figure) -> None:
        drawings[name](figure, tables[name])
        figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})

    pictures = {name: figure_svg(partial(draw, name), height=4) for name in drawings}
    for name, picture in pictures.items():
        (folder / f"{name}.svg").write_bytes(picture.encode())
    result = compare(study.market(), study.offer).as_dict()
    maps = [(across, up, map_name(across, up)) for across, up in study.maps]
    values = {"study": study, "result": result, "summary": summary, "pictures": pictures, "maps": maps}
    return render_page(__package__, "report.html", tables=tables, **values)
