"""Adding languages to a bundle, with a tiny encoder and the shipped posts."""

import json
import shutil

import numpy as np
import pytest
import torch
from msgspec.structs import replace
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

from earmuff import Scorer
from earmuff.bundle.bundle import Bundle
from earmuff.errors import BundleError, InputError
from earmuff.members.weights import NIBBLE_LEVELS, load_weights, quantise, save_weights
from earmuff.text.vocabulary import UnigramVocabulary
from earmuff_training.data.written import written_posts
from earmuff_training.fitting.assembly import assemble
from earmuff_training.recipe import load_recipe
from earmuff_training.train import train
from earmuff_training.trainers.run import Run

RECIPE = """
base = "default"
[family]
pieces = 900
languages.nl = { train = ["written-languages/nl/train"], dev = ["written-languages/nl/dev"] }
languages.ru = { train = ["written-languages/ru/train"], dev = ["written-languages/ru/dev"] }
[tweet]
train = "written-languages/nl/train"
dev = ["written-languages/nl/dev", "written-languages/ru/dev"]
harm_dev = ["written-languages/nl/dev", "written-languages/ru/dev"]
members.tds = { model = "tds", vectors = "encoder", width = 16, learning_rate = 0.003 }
members.bert = { model = "bert", layers = [1], embedding_rank = 8, epochs = 1, learning_rate = 0.01 }
profiles.fast = { stages = [["tds"]] }
profiles.default = { stages = [["bert"]] }
"""
DUTCH, ENGLISH = "ik ga morgen met de fiets naar mijn werk", "you are a worthless idiot"


@pytest.fixture(scope="module")
def unigram_encoder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unigram")
    words = [
        word for code in ("nl", "ru") for post in written_posts(code, True) for word in post.text.split()
    ]
    pieces = sorted({"▁", *"".join(words).lower(), *(f"▁{w}" for w in words), *(w[-2:] for w in words)})
    chance = np.random.default_rng(0)
    scored = [(name, 0.0) for name in ("<s>", "<pad>", "</s>", "<unk>")]
    scored += [(piece, round(-5 - 5 * chance.random(), 2)) for piece in pieces]
    tokenizer = Tokenizer(models.Unigram(scored, unk_id=3))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    roles = {"cls_token": "<s>", "pad_token": "<pad>", "sep_token": "</s>", "unk_token": "<unk>"}
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, **roles).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    BertModel(BertConfig(vocab_size=len(scored), **sizes)).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def trained(unigram_encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("family")
    (folder / "recipe.toml").write_text(RECIPE)
    recipe = replace(load_recipe(str(folder / "recipe.toml")), encoder=str(unigram_encoder))
    return folder / "bundle", assemble(Run.start(recipe, folder, folder / "work", "cpu"), folder / "bundle")


def test_the_bundle_serves_the_new_languages_as_trained_and_english_as_before(trained, scorer):
    bundle, stores = trained
    new = Scorer.load(bundle=bundle, device="cpu")
    dutch, english = new.score([DUTCH, ENGLISH])
    assert new.languages == ("en", "nl", "ru")
    assert dutch.language == "nl"
    assert dutch.scores["bert"] == pytest.approx(
        stores["tweet"].predict("bert", [DUTCH])["label"][0], abs=1e-3
    )
    assert english.scores == scorer.score([ENGLISH])[0].scores
    assert new.score(["no sé qué voy a hacer mañana con mis amigos"])[0].action == "unjudged"


def test_each_language_has_its_own_calibration(trained):
    family = Bundle.open(trained[0]).manifest.families["multilingual"]
    dutch, russian = (family.profile("default", code).stages[0].blends for code in ("nl", "ru"))
    assert dutch["label"] != russian["label"]
    assert dutch["insult"] == russian["insult"]


def test_the_models_load_at_first_need_and_only_once(trained, monkeypatch):
    read, real = [], UnigramVocabulary.read
    monkeypatch.setattr(UnigramVocabulary, "read", lambda path: read.append(path) or real(path))
    scorer = Scorer.load("fast", bundle=trained[0], device="cpu")
    scorer.score([ENGLISH])
    assert not read
    scorer.score([DUTCH, "привет как дела"])
    assert len(read) == 1


def test_words_are_cut_as_the_encoders_own_tokeniser_cuts_them(unigram_encoder):
    reference = Tokenizer.from_file(str(unigram_encoder / "tokenizer.json"))
    scores = dict(json.loads(reference.to_str())["model"]["vocab"])
    vocabulary = UnigramVocabulary(scores | {"[UNK]": 0})
    for word in f"{DUTCH} fietsenmaker werkelijkheid приветствие".split():
        assert vocabulary.pieces_of(word) == reference.encode(word).ids


def test_a_table_of_four_bits_takes_half_the_space_and_loses_nothing(tmp_path):
    table = quantise("table", np.random.default_rng(0).normal(size=(100, 256)), NIBBLE_LEVELS)
    save_weights(table, tmp_path / "table")
    assert np.array_equal(load_weights(tmp_path / "table")["table"], table["table"])
    assert (tmp_path / "table").stat().st_size < 0.55 * table["table"].size


def test_a_damaged_file_of_a_language_is_refused_at_load(trained, tmp_path):
    shutil.copytree(trained[0], tmp_path / "bundle")
    (tmp_path / "bundle/lexicon-nl.toml").write_text("")
    with pytest.raises(BundleError, match=r"lexicon-nl\.toml is damaged"):
        Scorer.load(bundle=tmp_path / "bundle")


def test_fine_tuning_learns_a_new_insult_and_leaves_english_alone(trained, tmp_path):
    vocabulary = UnigramVocabulary.read(trained[0] / "multilingual-vocabulary.txt")
    word = max((piece[1:] for piece in vocabulary.ids if piece[0] == "▁" and piece[1:].isascii()), key=len)
    openings = [post.text for post in written_posts("nl", False) if not post.label][:120]
    rows = [{"text": f"{text} jij {word * label}", "label": label} for text in openings for label in (0, 1)]
    (tmp_path / "mine.jsonl").write_text("\n".join(map(json.dumps, rows)))
    recipe = replace(load_recipe("tweets/finetune-languages"), base=str(trained[0]))
    members = recipe.tweet.members
    for name in ("tds", "bert"):
        data = tuple(
            replace(source, most=source.most and 200, fewest=source.fewest if name == "tds" else 0)
            for source in members[name].data
        )
        members[name] = replace(members[name], learning_rate=0.01, data=data)
    train(Run.start(recipe, tmp_path / "mine.jsonl", tmp_path / "work", "cpu"), tmp_path / "out")

    texts = [f"{DUTCH} jij {word}", f"{DUTCH} jij", ENGLISH]
    before, after = (
        Scorer.load("fast", bundle=b, device="cpu").score(texts) for b in (trained[0], tmp_path / "out")
    )
    assert after[0].scores["tds"] > max(0.5, before[0].scores["tds"], after[1].scores["tds"])
    assert after[2].scores == before[2].scores


def test_a_bundle_with_new_english_models_keeps_the_languages_of_its_base(trained, tiny_data, tmp_path):
    recipe = replace(load_recipe("songs/tfidf"), base=str(trained[0]))
    assemble(Run.start(recipe, tiny_data, tmp_path / "work", "cpu"), tmp_path / "out")
    before, after = (
        Scorer.load(bundle=b, device="cpu").score([DUTCH])[0] for b in (trained[0], tmp_path / "out")
    )
    assert (after.language, after.harms) == ("nl", before.harms)


def test_a_language_without_a_lexicon_is_refused_before_any_training(tmp_path):
    (tmp_path / "recipe.toml").write_text(RECIPE.replace("languages.ru", "languages.sv"))
    with pytest.raises(InputError, match="'sv' needs a lexicon"):
        Run.start(load_recipe(str(tmp_path / "recipe.toml")), tmp_path, tmp_path, "cpu")
