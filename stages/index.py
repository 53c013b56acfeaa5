"""Write the page that links the project's reports."""

from pathlib import Path

import yaml

from econflow.errors import plain_errors
from econflow.files import write_text
from econflow.pages.index import index_page

with plain_errors():
    params = yaml.safe_load(Path("params.yaml").read_bytes())
    write_text(Path("reports/index.html"), index_page(list(params), list(params["deposits"]["datasets"])))
    print("Wrote reports/index.html, which links every report")
