"""Round the loop: report, decide, reload, export, train, evaluate."""

import json
from itertools import product

import pytest
from playwright.sync_api import expect

from tests.kafka.processes import earmuff

RECIPE = """
base = "default"
[tweet]
train = "olid/train"
dev = ["olid/dev"]
members.linear = { model = "linear" }
profiles.default = { stages = [["linear"]] }
"""
WHO = ["the mayor", "my cousin", "that driver", "your coach", "the baker", "our landlord"]
# This reviewer takes "gem" for a slur, which the shipped models cannot know.
POSTS = [
    f"@ann {who} is a {adjective} {noun}"
    for who, adjective, noun in product(WHO, ["real", "true"], ["gem", "star"])
]


@pytest.mark.training
def test_a_reviewers_decisions_train_a_bundle_that_agrees_with_them(page, export, tmp_path):
    report, bundle, recipe = tmp_path / "report.html", tmp_path / "bundle", tmp_path / "recipe.toml"
    earmuff("report", "-o", report, stdin="\n".join(["text", *POSTS])).check_returncode()
    page.goto(report.as_uri())
    page.keyboard.press("j")
    for text in page.locator("article .text").all_inner_texts():
        for key in "f2y" if "gem" in text else "n":
            page.keyboard.press(key)
    page.reload()
    expect(page.locator("#states .open")).to_have_text("0to decide")
    decisions = export(page)

    recipe.write_text(RECIPE)
    trained = earmuff("train", recipe, "--data", decisions, "--out", bundle, "--work", tmp_path / "work")
    assert trained.returncode == 0, trained.stderr
    options = ("--bundle", bundle, "--against", "default", "--no-stage-costs", "--json")
    (evaluation,) = json.loads(earmuff("evaluate", decisions, *options).stdout)
    assert evaluation["scores"]["confusion"] == [[12, 0], [0, 12]]
    assert evaluation["scores"]["against"]["gain"]["value"] > 0.3
