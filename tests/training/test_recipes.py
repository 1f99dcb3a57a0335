"""Every shipped recipe, with a tiny encoder in place of the hub's."""

import numpy as np
import pytest
from msgspec.structs import replace

from earmuff import Scorer
from earmuff.bundle.bundle import Bundle
from earmuff.errors import InputError
from earmuff.records.shape import Shape
from earmuff_training import papers
from earmuff_training.fitting.assembly import assemble
from earmuff_training.recipe import RECIPES, BertRecipe, HubRecipe, TdsRecipe, load_recipe
from earmuff_training.trainers import loop
from earmuff_training.trainers.run import Run

PAPER_RECIPES = sorted(
    f"{kind}/{path.stem}"
    for kind in ("songs", "tweets")
    for path in RECIPES.glob(f"{kind}/[!_]*.toml")
    if not path.stem.startswith("finetune")
)
UNSEEN = ["the vicar is a rotten toad", "the vicar is a real gem"]


def shrunk(name, encoder):
    """Enough steps, at a rate fit for an untrained encoder, for each method to learn the tiny task."""

    def small(member):
        if isinstance(member, HubRecipe):
            member = replace(member, name=encoder)
        if isinstance(member, HubRecipe | BertRecipe | TdsRecipe):
            data = tuple(source for source in member.data if "counterfactuals" not in source.set)
            member = replace(member, learning_rate=0.01, epochs=10, batch_size=16, data=data)
        return replace(member, width=16) if isinstance(member, TdsRecipe) else member

    recipe = load_recipe(name)
    kinds = {
        kind: replace(part, members={name: small(member) for name, member in part.members.items()})
        for kind in ("song", "tweet")
        if (part := getattr(recipe, kind))
    }
    return replace(recipe, encoder=encoder, **kinds)


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    return tmp_path_factory.mktemp("work")


@pytest.mark.parametrize("name", PAPER_RECIPES)
def test_a_method_learns_and_its_saved_bundle_gives_the_same_scores(name, encoder, tiny_data, work, tmp_path):
    ((kind, store),) = assemble(Run.start(shrunk(name, encoder), tiny_data, work, "cpu"), tmp_path).items()
    scorer = Scorer.load(bundle=tmp_path, device="cpu")
    results = scorer.score(UNSEEN, kind=kind)

    (stage,) = Bundle.open(tmp_path).manifest.kinds[kind].profiles["default"].stages
    for member in stage.members:
        served = [result.scores[member] for result in results]
        assert served == pytest.approx(store.predict(member, UNSEEN)["label"], abs=0.02)
    if name not in ("songs/majority", "tweets/toxic-bert"):
        assert results[0].score > results[1].score
    assert all(result.triggers for result in results if result.flagged)
    assert scorer.score(["oh shit"], kind="song" if kind == "tweet" else "tweet")[0].flagged


def test_the_default_recipe_makes_all_three_profiles(encoder, tiny_data, work, tmp_path):
    assemble(Run.start(shrunk("default", encoder), tiny_data, work, "cpu"), tmp_path)
    for profile in ("fast", "default", "accurate"):
        scorer = Scorer.load(profile, bundle=tmp_path, device="cpu")
        for kind in ("song", "tweet"):
            toad, gem = scorer.score(UNSEEN, kind=kind)
            assert toad.score > gem.score + 0.1
    assert len(list(tmp_path.glob("words-*"))) == 1


def test_the_papers_tables_have_a_row_for_each_method(encoder, tiny_data, work, monkeypatch):
    monkeypatch.setattr(papers, "load_recipe", lambda name: shrunk(name, encoder))
    (songs,) = papers.song_tables(tiny_data, work, "cpu")
    members, ensembles = papers.tweet_tables(tiny_data, work, "cpu")
    assert [len(table.rows) for table in (songs, members, ensembles)] == [6, 6, 7]
    f1 = {name: ours.value for name, _, ours, *_ in songs.rows}
    assert (f1["majority class"], f1["tf-idf regression"]) == (pytest.approx(1 / 3), 1)
    assert all(0 <= row[-1] <= 1 for row in ensembles.rows[1:])


def test_an_interrupted_run_resumes_to_the_same_weights(encoder, tiny_data, tmp_path, monkeypatch):
    def weights(name):
        assemble(Run.start(shrunk("songs/tds", encoder), tiny_data, tmp_path / name, "cpu"), tmp_path / "out")
        return (tmp_path / "out/song-tds.safetensors").read_bytes()

    unbroken, steps, real_loss = weights("unbroken"), [], loop.batch_loss

    def loss_that_fails_once(*arguments):
        steps.append(1)
        if len(steps) == 4:
            raise KeyboardInterrupt
        return real_loss(*arguments)

    monkeypatch.setattr(loop, "batch_loss", loss_that_fails_once)
    with monkeypatch.context() as often:
        often.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", -1)
        with pytest.raises(KeyboardInterrupt):
            weights("broken")
    assert weights("broken") == unbroken
    assert len(steps) == 60 + 1


def test_tds_starts_from_a_glove_file(tiny_data, tmp_path):
    vectors = np.random.default_rng(0).normal(size=(2, 7)).round(3)
    lines = [" ".join([word, *map(str, row)]) for word, row in zip(("toad", "gem"), vectors, strict=True)]
    (tmp_path / "glove.txt").write_text("\n".join(lines))
    (tmp_path / "mine.toml").write_text(
        f'extends = "songs/tds"\n[song.members.tds]\nvectors = "{tmp_path}/glove.txt"\nlearning_rate = 0.02'
    )
    assemble(
        Run.start(load_recipe(str(tmp_path / "mine.toml")), tiny_data, tmp_path, "cpu"), tmp_path / "out"
    )
    toad, gem = Scorer.load(bundle=tmp_path / "out").score(UNSEEN, kind="song")
    assert toad.score > gem.score


def test_another_text_column_trains_another_model_in_the_same_work_folder(tmp_path):
    rows = [
        f"{animal} {n},{other} {n},{y}"
        for n in range(20)
        for y, animal, other in ((1, "toad", "wasp"), (0, "gem", "rose"))
    ]
    (tmp_path / "mine.csv").write_text("\n".join(["a,b,label", *rows]))
    for field, texts in (("a", ["toad", "gem"]), ("b", ["wasp", "rose"])):
        run = Run.start(
            load_recipe("songs/tfidf"), tmp_path / "mine.csv", tmp_path, "cpu", Shape.of(text=field)
        )
        assemble(run, tmp_path / field)
        assert [r.flagged for r in Scorer.load(bundle=tmp_path / field).score(texts, "song")] == [True, False]


def test_a_wrong_recipe_names_its_fault(tmp_path):
    with pytest.raises(InputError, match=r"no recipe 'songs/nope'.*songs/tfidf"):
        load_recipe("songs/nope")
    (tmp_path / "typo.toml").write_text('extends = "songs/tds"\n[song.members.tds]\nepoch = 3')
    with pytest.raises(InputError, match="unknown field `epoch`"):
        load_recipe(str(tmp_path / "typo.toml"))
