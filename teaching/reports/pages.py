"""The templates that the feedback and the report are made from."""

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from teaching.gradebook.standing import Standing
from teaching.submission import markup

TEMPLATES = Environment(loader=PackageLoader("teaching.reports"), autoescape=True, trim_blocks=True)


def number(value: float) -> str:
    return f"{round(value, 2):g}"


def counted(count: float, unit: str) -> str:
    return f"{number(count)} {unit}{'' if count == 1 else 's'}"


def lateness(standing: Standing) -> str:
    """For the instructor."""
    late = standing.late
    assert late
    amount = counted(round(late.seconds / 3600, 1), "hour") if late.seconds else "amount not known"
    if late.days:
        amount = f"{counted(late.days, 'day')} begun"
    cost = counted(standing.penalty, "point") if standing.penalty else "nothing"
    return f"{amount}; {cost} taken off{' so far' if late.doubt else ''}"


def markdown(text: str) -> Markup:
    """One line of it."""
    return Markup(markup.render(text).strip().removeprefix("<p>").removesuffix("</p>"))


TEMPLATES.filters.update(markdown=markdown, number=number, counted=counted, lateness=lateness)
