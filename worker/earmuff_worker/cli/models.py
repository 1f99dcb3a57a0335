"""The commands that train and measure models. They need the `train` extra."""

from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Annotated, Literal

import typer

from earmuff_worker.cli import options
from earmuff_worker.cli.against import Against
from earmuff_worker.cli.option_groups import with_option_groups
from earmuff_worker.cli.service import Models

Data = Annotated[Path, typer.Option(help="The folder of the public data sets, or one labelled file.")]
Work = Annotated[
    Path, typer.Option(help="Where checkpoints, finished members and their predictions are kept.")
]
_WORK = Path("earmuff-work")


def train(
    recipe: Annotated[str, typer.Argument(help="A TOML file, or a name such as default or tweets/finetune.")],
    data: Data,
    out: Annotated[Path, typer.Option(help="The folder for the bundle.")],
    work: Work = _WORK,
    device: options.Device = "auto",
    text_field: options.TextField = None,
) -> None:
    """Train a bundle. Run it again to go on from the last checkpoint."""
    with _train_extra():
        from earmuff.records.shape import Shape
        from earmuff_training.recipe import load_recipe

        parsed = load_recipe(recipe)
        from earmuff_training.train import train
        from earmuff_training.trainers.run import Run

    for table in train(Run.start(parsed, data, work, device, Shape.of(text=text_field)), out):
        print(table.markdown())


def _share(text: str) -> float:
    """A share such as 0.02 or 2%."""
    with suppress(ValueError):
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        if 0 < share < 1:
            return share
    raise typer.BadParameter("give a share between 0 and 1, such as 0.02 or 2%")


@with_option_groups
def evaluate(
    sets: Annotated[
        list[str],
        typer.Argument(help="Labelled files, or with --data sets such as olid/test and lyrics/dev."),
    ],
    *,
    data: Annotated[Path | None, typer.Option(help="The folder of the public data sets.")] = None,
    kind: options.Kind = None,
    models: Models,
    against: Against,
    precision: Annotated[
        float | None,
        typer.Option(parser=_share, metavar="SHARE", help="Print the policy lines for this precision."),
    ] = None,
    prevalence: Annotated[
        float | None,
        typer.Option(
            parser=_share, metavar="SHARE", help="Restate thresholds for a feed with this share of offence."
        ),
    ] = None,
    stage_costs: Annotated[bool, typer.Option(help="Also run every stage on every record.")] = True,
    json: Annotated[bool, typer.Option("--json", help="Print JSON, not tables.")] = False,
    html: Annotated[Path | None, typer.Option(help="Also write a page with plots.")] = None,
    text_field: options.TextField = None,
) -> None:
    """Measure a bundle on labelled texts, and choose thresholds."""
    with _train_extra():
        import msgspec

        from earmuff.policy import Policy
        from earmuff.records.shape import Shape
        from earmuff_training.evaluation.suite import Evaluator
        from earmuff_worker.files.destination import refuse_to_overwrite, written_aside

    if html:
        refuse_to_overwrite(html, [*map(Path, sets), models.policy, against.against_policy])
    evaluator = Evaluator(
        bundle=models.bundle,
        profile=models.profile,
        policy=Policy.load(models.policy) if models.policy else Policy(),
        device=models.device,
        against=against.load(models),
        stage_costs=stage_costs,
        precision=precision,
        prevalence=prevalence,
    )
    evaluations = []
    for name in sets:
        if data and not Path(name).is_file():
            evaluations.append(evaluator.of_set(name, data))
        else:
            evaluations += evaluator.of_file(Path(name), kind, Shape.of(text=text_field))
    if json:
        print(msgspec.json.format(msgspec.json.encode(evaluations)).decode())
    else:
        print(*(evaluation.markdown() for evaluation in evaluations), sep="\n")
    if html:
        from earmuff_training.evaluation.page import html_page

        with written_aside(html) as stream:
            stream.write(html_page(evaluations).encode())


def paper(
    which: Literal["songs", "tweets"], data: Data, work: Work = _WORK, device: options.Device = "auto"
) -> None:
    """Train every method of one of the two papers, and print its table beside ours."""
    with _train_extra():
        from earmuff_training.papers import song_tables, tweet_tables

    for table in (song_tables if which == "songs" else tweet_tables)(data, work, device):
        print(table.markdown())


def lexicon(
    which: Literal["songs", "tweets"],
    data: Data,
    most: Annotated[int, typer.Option(min=1, help="How many words to list.")] = 200,
) -> None:
    """Rank the words of labelled texts by how much they go with being flagged."""
    with _train_extra():
        from earmuff_training.candidates import lexicon_candidates
        from earmuff_training.papers import paper_members

    store = paper_members("song" if which == "songs" else "tweet", data, _WORK, "cpu")
    print(lexicon_candidates(store, most).markdown())


def _train_extra() -> AbstractContextManager[None]:
    from earmuff.errors import needing_extra

    return needing_extra("train", "this command")
