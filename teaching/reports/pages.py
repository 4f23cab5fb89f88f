"""The templates that the feedback and the report are made from."""

from jinja2 import Environment, PackageLoader

TEMPLATES = Environment(loader=PackageLoader("teaching.reports"), autoescape=True, trim_blocks=True)


def number(value: float) -> str:
    return f"{round(value, 2):g}"


TEMPLATES.filters["number"] = number
