"""The commands that work on a file, with no broker."""

import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Final

import typer

from earmuff_worker.cli import options
from earmuff_worker.cli.against import Against
from earmuff_worker.cli.option_groups import with_option_groups
from earmuff_worker.cli.service import Models

if TYPE_CHECKING:
    from earmuff_worker.files.job import FileJob

SOME_ROWS_UNSCORED: Final = 1


@dataclass(frozen=True)
class InputFile:
    file: options.File = Path("-")
    kind: options.Kind = None
    preset: options.Preset = "plain"
    id_field: options.IdField = None
    text_field: options.TextField = None
    title_field: options.TitleField = None
    language_field: options.LanguageField = None
    explicit_field: options.ExplicitField = None
    copy: options.Copy = None

    def job(
        self, progress: bool, also_copy: tuple[str, ...] = (), copy_if_there: tuple[str, ...] = ()
    ) -> "FileJob":
        from earmuff.records.shape import Shape
        from earmuff_worker.files.job import FileJob

        if str(self.file) == "-" and sys.stdin.isatty():
            raise typer.BadParameter("name a file, or pipe one in", param_hint="FILE")
        shape = Shape.of(
            self.preset,
            id=self.id_field,
            text=self.text_field,
            title=self.title_field,
            language=self.language_field,
            explicit=self.explicit_field,
            copy=(*also_copy, *(self.copy or ())),
        )
        shape = replace(shape, copy=tuple(dict.fromkeys((*copy_if_there, *shape.copy))))
        return FileJob(self.file, shape, self.kind, progress and sys.stderr.isatty())


@with_option_groups
def score(
    *,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .jsonl or .avro file, or .csv for a spreadsheet.")
    ] = None,
    source: InputFile,
    models: Models,
) -> None:
    """Score a file, and write JSON Lines in its order. Exits 1 if some rows could not be read."""
    from earmuff import Scorer
    from earmuff_worker.files.destination import written_aside
    from earmuff_worker.files.outputs import write_avro, write_json_lines, write_spreadsheet

    # A bar would be torn up by results on the same terminal.
    job = source.job(progress=bool(output) or not sys.stdout.isatty())
    _check_output(output, job, (".jsonl", ".ndjson", ".csv", ".avro"))
    batches = job.run(Scorer.load(**vars(models)))
    if output is None:
        write_json_lines(batches, sys.stdout.buffer)
    else:
        with written_aside(output) as stream:
            if output.suffix.lower() == ".csv":
                write_spreadsheet(batches, stream, job.shape.copy)
            elif output.suffix.lower() == ".avro":
                write_avro(batches, stream)
            else:
                write_json_lines(batches, stream)
    _finish(job, output)


@with_option_groups
def report(
    *,
    output: Annotated[Path, typer.Option("--output", "-o", help="The page to write.")] = Path("report.html"),
    album_field: Annotated[
        str | None, typer.Option(help="The column or dotted path whose value tells albums apart.")
    ] = None,
    source: InputFile,
    models: Models,
) -> None:
    """Score a file, and write one HTML page to read and search. Exits 1 if some rows could not be read."""
    from earmuff import Scorer
    from earmuff.policy import Policy
    from earmuff_worker.report.albums import album_paths
    from earmuff_worker.report.page import write_report

    job = source.job(
        progress=True, also_copy=(album_field,) if album_field else (), copy_if_there=album_paths(album_field)
    )
    _check_output(output, job, (".html", ".htm"))
    policy = Policy.load(models.policy) if models.policy else Policy()
    scorer = Scorer.load(models.profile, bundle=models.bundle, policy=policy, device=models.device)
    write_report(job, scorer, output, album_field=album_field, include_text=policy.include_text)
    _finish(job, output)


@with_option_groups
def compare(
    *,
    output: Annotated[Path, typer.Option("--output", "-o", help="The page to write.")] = Path("changes.html"),
    source: InputFile,
    models: Models,
    against: Against,
) -> None:
    """Show which records a new policy or bundle gives another action, against the shipped ones or others."""
    from earmuff import Scorer
    from earmuff.records.labels import LABEL_FIELDS
    from earmuff_worker.report.comparison import Comparison
    from earmuff_worker.report.page import write_comparison

    job = source.job(progress=True, copy_if_there=LABEL_FIELDS)
    _check_output(output, job, (".html", ".htm"))
    new, old = Scorer.load(**vars(models)), against.load(models) or Scorer.load(device=models.device)
    if new.model == old.model:
        raise typer.BadParameter("both sides are the same: name a --policy, --bundle or --profile to try")
    comparison = Comparison(new=new, old=old)
    write_comparison(job, comparison, output, include_text=new.policy.include_text)
    print(comparison.summary(job.scored))
    _finish(job, output)


def _check_output(output: Path | None, job: "FileJob", suffixes: tuple[str, ...]) -> None:
    from earmuff_worker.files.destination import refuse_to_overwrite

    if output and output.suffix.lower() not in suffixes:
        raise typer.BadParameter(f"the name must end in {' or '.join(suffixes)}", param_hint="--output")
    refuse_to_overwrite(output, [job.path])
    if output and job.may_be_piped_from(output):
        problem = "it holds records, not results, so writing there may overwrite the input"
        raise typer.BadParameter(problem, param_hint="--output")


def _finish(job: "FileJob", output: Path | None) -> None:
    if output or job.skipped or job.unreadable or not job.scored:
        print(f"earmuff: {job.summary()}" + (f"; wrote {output}" if output else ""), file=sys.stderr)
    if job.unreadable:
        raise typer.Exit(SOME_ROWS_UNSCORED)
