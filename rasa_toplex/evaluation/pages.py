"""Self-contained HTML pages. A template extends `base.html`; every value in it is escaped."""

from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from rasa_toplex import __version__
from rasa_toplex.evaluation.text import counted, figure_text, printable


def render(template: str, package: str = "rasa_toplex.evaluation", /, **values: Any) -> str:
    """Templates come from the `templates` folder of `package`, or else from the shared ones."""
    pages = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("rasa_toplex.evaluation")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.globals["version"] = __version__
    pages.filters.update(printable=printable, figure=figure_text, counted=counted)
    return pages.get_template(template).render(**values)
