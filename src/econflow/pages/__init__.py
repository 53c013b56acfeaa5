"""Self-contained HTML pages with one look. An area's templates extend `page.html`."""

import datetime
from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined


def render_page(package: str | tuple[str, ...], template: str, /, **values: Any) -> str:
    """Fill a template from the `templates` folder of `package`, or of several. All text is escaped."""
    return (
        _environment(*([package] if isinstance(package, str) else package))
        .get_template(template)
        .render(values)
    )


@cache
def _environment(*packages: str) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package) for package in (*packages, __name__)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": _number,
        "percent": _percent,
        "day": datetime.date.fromordinal,
        "moment": _moment,
    }
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment


def _moment(text: str) -> str:
    """An ISO time to the minute. Other text stays as it is."""
    return text[:16].replace("T", " ") if text[:4].isdigit() else text


def _number(value: float | None, decimals: int = 0) -> str:
    return "n/a" if value is None or value != value else f"{value:z,.{decimals}f}"


def _percent(value: float | None, decimals: int = 1) -> str:
    return "n/a" if value is None or value != value else f"{value:z.{decimals}%}"
