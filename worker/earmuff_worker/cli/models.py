"""The commands that train and measure models. They need the `train` extra."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, Literal

import typer

from earmuff_worker.cli import options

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

    print(train(Run.start(parsed, data, work, device, Shape.of(text=text_field)), out).markdown())


def evaluate(
    sets: Annotated[
        list[str],
        typer.Argument(help="Labelled files, or with --data sets such as olid/test and lyrics/dev."),
    ],
    data: Annotated[Path | None, typer.Option(help="The folder of the public data sets.")] = None,
    kind: options.Kind = None,
    profile: options.Profile = "default",
    bundle: options.Bundle = None,
    policy: options.Policy = None,
    device: options.Device = "auto",
    against: Annotated[
        str | None, typer.Option(help="A bundle to compare with, or a shipped profile.")
    ] = None,
    stage_costs: Annotated[bool, typer.Option(help="Also run every stage on every record.")] = True,
    json: Annotated[bool, typer.Option("--json", help="Print JSON, not tables.")] = False,
    html: Annotated[Path | None, typer.Option(help="Also write a page with plots.")] = None,
    text_field: options.TextField = None,
) -> None:
    """Measure a bundle on labelled texts."""
    with _train_extra():
        import msgspec

        from earmuff import Scorer
        from earmuff.policy import Policy
        from earmuff.records.shape import Shape
        from earmuff_training.evaluation.suite import Evaluator
        from earmuff_worker.files.destination import refuse_to_overwrite, written_aside

    if html:
        refuse_to_overwrite(html, [*map(Path, sets), policy])
    rules, other = Policy.load(policy) if policy else Policy(), None
    if against:
        its_profile, its_bundle = (profile, against) if Path(against).exists() else (against, None)
        other = Scorer.load(its_profile, bundle=its_bundle, policy=rules, device=device)
    evaluator, evaluations = Evaluator(bundle, profile, rules, device, other, stage_costs), []
    for name in sets:
        if data and not Path(name).is_file():
            evaluations.append(evaluator.of_set(name, data))
        else:
            evaluations += evaluator.of_file(Path(name), kind, Shape.of(text=text_field))
    if json:
        print(msgspec.json.format(msgspec.json.encode(evaluations)).decode())
    for evaluation in () if json else evaluations:
        print(
            f"# {evaluation.title}\n", *(table.markdown() for table in evaluation.scores.tables()), sep="\n"
        )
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
