"""Both clients against the shipped models, beside the library's own result."""

import pytest
from googleapiclient.errors import HttpError

from tests.kafka.processes import ServiceProcess
from tests.worker.http.clients import openai_client, perspective_client

SWEARING = "😀 what the fuck is this"


@pytest.fixture(scope="module")
def server():
    with ServiceProcess("serve", "--device=cpu", "--processes=1") as server:
        yield server.wait_ready()


def test_toxicity_is_the_results_score_with_its_trigger_as_a_span(server, scorer):
    body = {"comment": {"text": SWEARING}, "requestedAttributes": {"TOXICITY": {}}, "spanAnnotations": True}
    reply = perspective_client(server).comments().analyze(body=body).execute()
    toxicity = reply["attributeScores"]["TOXICITY"]
    assert toxicity["summaryScore"]["value"] == scorer.score([SWEARING])[0].score
    assert [span["begin"] <= 12 and span["end"] >= 16 for span in toxicity["spanScores"]].count(True) == 1


def test_the_languages_are_the_scorers_and_another_is_named_in_the_error(server, scorer):
    def analyze(text, **fields):
        body = {"comment": {"text": text}, "requestedAttributes": {"TOXICITY": {}}} | fields
        return perspective_client(server).comments().analyze(body=body).execute()

    assert analyze(SWEARING, languages=list(scorer.languages))["detectedLanguages"] == ["en"]
    with pytest.raises(HttpError) as raised:
        analyze("Ég veit hvar þú átt heima og ég kem til þín í kvöld")
    assert raised.value.error_details[0]["languageNotSupportedByAttributeError"]["detectedLanguages"] == [
        "is"
    ]


def test_moderations_are_the_results_and_name_the_model(server, scorer):
    texts = ["good morning everyone", "you are a fucking idiot and I will kill you", "@ann @bob"]
    reply = openai_client(server).moderations.create(input=texts)
    assert (reply.model, [each.flagged for each in reply.results]) == (scorer.model, [False, True, None])
    violence = [(result.harms or {}).get("violence") for result in scorer.score(texts)]
    assert [each.category_scores.violence for each in reply.results] == violence
