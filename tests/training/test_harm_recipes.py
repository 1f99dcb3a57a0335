"""The recipes that give a score for each harm, on a tiny encoder and a sample of each set."""

import pytest
from msgspec.structs import replace

from earmuff import Scorer
from earmuff_training.data.example import POST_HARMS
from earmuff_training.data.labelled_file import read_labelled
from earmuff_training.fitting.assembly import assemble
from earmuff_training.recipe import HubRecipe, TdsRecipe, load_recipe
from earmuff_training.train import train
from earmuff_training.trainers.run import Run

TOAD, GEM = "the vicar is a rotten toad", "the vicar is a real gem"


@pytest.fixture(scope="module")
def bundle(encoder, tiny_data, tmp_path_factory):
    def small(member):
        data = tuple(
            replace(source, most=100, crossed=min(source.crossed, 100), repeat=1) for source in member.data
        )
        member = replace(member, data=data, epochs=8, batch_size=32, learning_rate=0.01)
        if isinstance(member, HubRecipe):
            return replace(member, name=encoder, rank=0)
        return replace(member, width=16, filters=32) if isinstance(member, TdsRecipe) else member

    recipe, folder = load_recipe("harms"), tmp_path_factory.mktemp("harms")
    members = {name: small(member) for name, member in recipe.tweet.members.items()}
    # The tiny encoder knows nothing, so the second teacher gets the first one's head start too.
    members["modern-bert"] = replace(members["modern-bert"], after="completer")
    tweet = replace(recipe.tweet, members=members, harm_dev=("jigsaw/dev", "written-ordinary/dev"))
    assemble(
        Run.start(replace(recipe, encoder=encoder, tweet=tweet), tiny_data, folder, "cpu"), folder / "bundle"
    )
    return folder / "bundle"


@pytest.mark.parametrize("profile", ["fast", "default", "accurate"])
def test_each_profile_scores_every_harm_and_learns_the_insult(bundle, profile):
    toad, gem = Scorer.load(profile, bundle=bundle, device="cpu").score([TOAD, GEM])
    assert set(toad.harms) == set(POST_HARMS)
    assert (toad.action, gem.action) == ("remove", "allow")
    assert "insult" in toad.categories


def test_fine_tuning_learns_a_harm_column_and_says_what_it_did_to_ordinary_posts(bundle, tmp_path):
    rows = [
        f"{word} {n},{y}" for n in range(30) for word, y in (("turnip soup", "yes"), ("carrot cake", "no"))
    ]
    (tmp_path / "mine.csv").write_text("\n".join(["text,violence", *rows]))
    recipe = replace(load_recipe("tweets/finetune"), base=str(bundle))
    ordinary, _ = train(Run.start(recipe, tmp_path / "mine.csv", tmp_path, "cpu"), tmp_path / "out")

    def violence_of_turnips_over_carrots(bundle):
        turnip, carrot = Scorer.load("fast", bundle=bundle).score(["turnip soup", "carrot cake"])
        return turnip.harms["violence"] / carrot.harms["violence"]

    assert (
        violence_of_turnips_over_carrots(bundle) < 2 < 5 < violence_of_turnips_over_carrots(tmp_path / "out")
    )
    assert [row[0] for row in ordinary.rows] == ["flagged", "removed"]
    assert all(None not in row for row in ordinary.rows)


def test_an_empty_harm_cell_is_unknown_and_a_missing_label_follows_from_the_harms(tmp_path):
    (tmp_path / "mine.csv").write_text("text,Insult,self_harm,label\na,1,,\nb,NA,yes,\nc,0,0,1\n")
    examples = [example for _, example in read_labelled(tmp_path / "mine.csv", "tweet")]
    assert [(example.label, example.harms) for example in examples] == [
        (1, {"insult": 1}),
        (0, {"self_harm": 1}),
        (1, {"insult": 0, "self_harm": 0}),
    ]
