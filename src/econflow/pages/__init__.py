"""Self-contained HTML pages with one look. An area's templates extend `page.html`."""

from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined


def render_page(package: str, template: str, /, **values: Any) -> str:
    """Fill a template from the `templates` folder of `package`. All text is escaped."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader(__name__)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = _number
    environment.filters["percent"] = _percent
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment.get_template(template).render(values)


def _number(value: float | None, decimals: int = 0) -> str:
    return "n/a" if value is None or value != value else f"{value:z,.{decimals}f}"


def _percent(value: float | None, decimals: int = 1) -> str:
    return "n/a" if value is None or value != value else f"{value:z.{decimals}%}"
