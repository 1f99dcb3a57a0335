"""The openai package against `earmuff serve`."""

import json

import openai
import pytest

from earmuff_worker.http.lists import MAX_RECORDS
from tests.kafka.processes import ServiceProcess
from tests.worker.http.clients import HARMS, TOKEN, openai_client
from tests.worker.http.scripted_harms import FLOOR

TEXT_PART = {"type": "text", "text": "hello"}
IMAGE_PART = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
NOT_JUDGED = {"illicit", "illicit/violent", "self-harm/instructions", "sexual/minors", "violence/graphic"}


@pytest.fixture(scope="module")
def moderate(harm_server):
    client = openai_client(harm_server)
    return lambda given: client.moderations.create(input=given, model="omni-moderation-latest").results


def flagged_for(result):
    return {name for name, flag in result.categories.to_dict().items() if flag}


@pytest.mark.parametrize(
    ("text", "categories"),
    [
        ("good morning", set()),
        ("darn, what a newt", set()),
        ("you toad", {"harassment"}),
        ("I will squash you", {"harassment", "harassment/threatening", "violence"}),
        ("all frogs", {"hate"}),
        ("send spawn", {"sexual"}),
        ("I give up", {"self-harm", "self-harm/intent"}),
    ],
)
def test_each_harm_flags_its_categories_and_swearing_flags_none(moderate, text, categories):
    (result,) = moderate(text)
    assert (result.flagged, flagged_for(result)) == (bool(categories), categories)


def test_every_category_of_the_client_is_answered_and_those_not_judged_are_null(moderate):
    (result,) = moderate("all frogs, I will squash you")
    scores = result.category_scores.to_dict()
    assert scores.keys() == {
        each.alias or name for name, each in type(result.categories).model_fields.items()
    }
    assert (scores["hate/threatening"], scores["harassment"], scores["sexual"]) == (0.7, 0.9, FLOOR)
    for answered in (scores, result.categories.to_dict()):
        assert {name for name, value in answered.items() if value is None} == NOT_JUDGED
    input_types = result.category_applied_input_types.to_dict()
    assert input_types == {name: [] if name in NOT_JUDGED else ["text"] for name in scores}


@pytest.mark.parametrize(("text", "flagged"), [("þetta", None), ("", None), ("darn þetta", True)])
def test_a_text_that_was_not_judged_is_never_called_harmless(moderate, text, flagged):
    (result,) = moderate(text)
    assert (result.flagged, result.action) == (flagged, "unjudged")
    assert {*result.category_scores.to_dict().values(), *result.categories.to_dict().values()} == {None}


def test_a_long_list_is_answered_in_order_and_counted(moderate, harm_server):
    before = harm_server.metric("earmuff_records_total")
    results = moderate(["you toad" if n in (3, 700) else "hello" for n in range(MAX_RECORDS)])
    assert [n for n, result in enumerate(results) if result.flagged] == [3, 700]
    assert len(results) == harm_server.metric("earmuff_records_total") - before == MAX_RECORDS


def test_text_parts_are_one_message(moderate):
    (result,) = moderate([TEXT_PART, {"type": "text", "text": "you toad"}])
    assert flagged_for(result) == {"harassment"}


@pytest.mark.parametrize(
    ("given", "code"),
    [
        ([TEXT_PART, IMAGE_PART], "image_not_supported"),
        ([], "no_input"),
        (None, "no_input"),
        (7, "invalid_input"),
        (["hello", TEXT_PART], "invalid_input"),
        ([{"type": "text", "text": None}], "invalid_input"),
        (["hello", "a" * 100_001], "too_long"),
        (["hello"] * (MAX_RECORDS + 1), "too_many_records"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_input_raises_the_clients_own_error(moderate, given, code):
    with pytest.raises(openai.BadRequestError) as raised:
        moderate(given)
    error = raised.value
    assert (error.type, error.param, error.code) == ("invalid_request_error", "input", code)


@pytest.mark.parametrize("others", [0, 600])
def test_a_text_that_breaks_the_scorer_is_a_server_error(moderate, others):
    with pytest.raises(openai.InternalServerError, match="scoring raised"):
        moderate(["hello"] * others + ["poison"])


def test_the_api_key_is_the_token(harm_server):
    with pytest.raises(openai.AuthenticationError) as raised:
        openai_client(harm_server, "wrong").moderations.create(input="hello")
    assert raised.value.code == "invalid_api_key"


def test_a_body_that_is_not_json_gets_an_error_of_the_same_form(harm_server):
    status, text = harm_server.request("/v1/moderations", b"{", {"Authorization": f"Bearer {TOKEN}"})
    assert (status, json.loads(text)["error"]["code"]) == (400, "invalid_json")


def test_flags_follow_the_policy(tmp_path):
    (tmp_path / "policy.toml").write_text("""
        ignore_categories = ["sexual"]
        tweet.rules = [
            { action = "hide", any = { insult = 0.3, violence = 0.95, blocked = 1 } },
            { action = "review", any = { violence = 0.2 } },
        ]""")
    with ServiceProcess(
        "serve", "--processes=1", "--policy", tmp_path / "policy.toml", module=HARMS
    ) as server:
        texts = ["newt", "I will squash you", "send spawn", "banned"]
        results = openai_client(server.wait_ready()).moderations.create(input=texts).results
    assert [(each.flagged, flagged_for(each), each.action) for each in results] == [
        (True, {"harassment"}, "hide"),
        (False, set(), "review"),
        (False, set(), "allow"),
        (True, set(), "hide"),
    ]
