"""`nnsim lessons`: the built-in course."""

import json

import click


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list.")
def command(as_json: bool) -> None:
    """List the built-in lessons. Open one with nnsim --lesson NAME."""
    from nnsim.lessons.reading import built_in_lessons

    lessons = built_in_lessons()
    if as_json:
        click.echo(json.dumps([lesson._asdict() for lesson in lessons], indent=2, ensure_ascii=False))
        return
    width = max(len(lesson.name) for lesson in lessons)
    for number, lesson in enumerate(lessons, 1):
        click.echo(f"{number:2}  {lesson.name:{width}}  {lesson.title}")
