"""google-api-python-client against `earmuff serve`."""

import json
from urllib.parse import quote

import pytest
from googleapiclient.errors import HttpError

from earmuff_worker.http.lists import MAX_RECORDS
from tests.worker.http.clients import TOKEN, perspective_client
from tests.worker.http.scripted_harms import FLOOR

ATTACKS = ["INSULT", "THREAT", "IDENTITY_ATTACK", "SEXUALLY_EXPLICIT"]
ALL = ["TOXICITY", "SEVERE_TOXICITY", "PROFANITY", *ATTACKS]
PATH = f"/v1alpha1/comments:analyze?key={quote(TOKEN, safe='')}"
UNSUPPORTED = "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"


def call(text, attributes=("TOXICITY",), **fields):
    return {"comment": {"text": text}, "requestedAttributes": {name: {} for name in attributes}} | fields


@pytest.fixture(scope="module")
def client(harm_server):
    return perspective_client(harm_server)


@pytest.fixture(scope="module")
def analyze(client):
    return lambda *arguments, **fields: client.comments().analyze(body=call(*arguments, **fields)).execute()


def summaries(reply):
    return {name: each["summaryScore"]["value"] for name, each in reply["attributeScores"].items()}


def spans(reply, attribute, text):
    """Cut from the text as JavaScript or Java would."""
    units = text.encode("utf-16-le")
    return [
        (units[2 * span["begin"] : 2 * span["end"]].decode("utf-16-le"), span["score"]["value"])
        for span in reply["attributeScores"][attribute]["spanScores"]
    ]


def test_the_reply_has_perspectives_form(analyze):
    score = {"value": 0.8, "type": "PROBABILITY"}
    assert analyze("you toad 😀", languages=["en-GB"], clientToken="7", doNotStore=True) == {
        "attributeScores": {
            "TOXICITY": {"spanScores": [{"begin": 0, "end": 11, "score": score}], "summaryScore": score}
        },
        "languages": ["en-GB"],
        "detectedLanguages": ["en"],
        "clientToken": "7",
    }


@pytest.mark.parametrize(
    ("text", "raised"),
    [
        ("darn", {"TOXICITY": 0.99, "PROFANITY": 0.99}),
        ("you toad", {"TOXICITY": 0.8, "INSULT": 0.8}),
        ("you darn toad", {"TOXICITY": 0.99, "PROFANITY": 0.99, "INSULT": 0.8, "SEVERE_TOXICITY": 0.8}),
        ("I will squash you", {"TOXICITY": 0.9, "THREAT": 0.9, "SEVERE_TOXICITY": 0.9}),
        ("all frogs", {"TOXICITY": 0.7, "IDENTITY_ATTACK": 0.7, "SEVERE_TOXICITY": 0.7}),
        ("send spawn", {"TOXICITY": 0.6, "SEXUALLY_EXPLICIT": 0.6}),
        ("I give up", {}),
    ],
)
def test_each_harm_raises_its_attributes(analyze, text, raised):
    assert summaries(analyze(text, ALL)) == dict.fromkeys(ALL, FLOOR) | raised


def test_spans_count_utf16_units_and_a_trigger_within_another_makes_no_overlap(analyze):
    text = "😀😀 é you darn toad 😀 newt, I give up"
    reply = analyze(text, ALL, spanAnnotations=True)
    assert spans(reply, "TOXICITY", text) == [("you darn toad", 0.99), ("newt", 0.4)]
    assert spans(reply, "INSULT", text) == [("you darn toad", 0.8), ("newt", 0.4)]
    assert spans(reply, "PROFANITY", text) == [("darn", 0.99)]
    assert spans(reply, "THREAT", text) == [(text, FLOOR)]


def test_a_threshold_leaves_out_the_scores_below_it(analyze):
    wanted = {"INSULT": {"scoreThreshold": 0.8}, "THREAT": {"scoreThreshold": 0.5}}
    reply = analyze("you toad, newt", requestedAttributes=wanted, spanAnnotations=True)
    assert summaries(reply) == {"INSULT": 0.8}
    assert spans(reply, "INSULT", "you toad, newt") == [("you toad", 0.8)]
    assert "attributeScores" not in analyze("hello", requestedAttributes=wanted)


@pytest.mark.parametrize(
    ("body", "error_type", "message"),
    [
        (call(" "), "COMMENT_EMPTY", "Comment must be non-empty."),
        (call("a" * 100_001), "COMMENT_TOO_LONG", "Comment text too long."),
        (call("hi", []), "NO_REQUESTED_ATTRIBUTES", "Missing requested_attributes"),
        (call("hi", ["FLIRTATION"]), "INVALID_REQUEST", "Unknown requested attribute: FLIRTATION"),
        (call("hi", requestedAttributes={"THREAT": {"scoreType": "RAW"}}), "INVALID_REQUEST", "type RAW"),
        (call("hi", comment={"text": "hi", "type": "HTML"}), "INVALID_REQUEST", "only 'PLAIN_TEXT'"),
        (call(7), "INVALID_REQUEST", "$.comment.text"),
        ([call("hi")], "INVALID_REQUEST", "JSON object"),
        (call("hi", languages=["en", "is"]), UNSUPPORTED, "TOXICITY does not support request languages: is"),
        (call("þetta"), UNSUPPORTED, "TOXICITY does not support"),
        (call("darn þetta", ["PROFANITY", "THREAT"]), UNSUPPORTED, "THREAT does not support"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_errors_are_perspectives(client, body, error_type, message):
    with pytest.raises(HttpError) as raised:
        client.comments().analyze(body=body).execute()
    error = raised.value
    assert (error.status_code, error.error_details[0]["errorType"]) == (400, error_type)
    assert message in error.reason
    assert json.loads(error.content)["error"]["status"] == "INVALID_ARGUMENT"


def test_what_cannot_be_judged_is_dropped_on_request_and_never_scored_low(analyze):
    drop = {"dropUnsupportedAttributes": True}
    assert summaries(analyze("darn þetta", ["PROFANITY", "THREAT", "SPAM"], **drop)) == {"PROFANITY": 0.99}
    assert "attributeScores" not in analyze("þetta", ALL, **drop)


def test_a_comment_that_breaks_the_scorer_is_a_server_error(analyze):
    with pytest.raises(HttpError) as raised:
        analyze("poison")
    assert raised.value.status_code == 500


@pytest.mark.parametrize(
    "body",
    [
        b'{comment: {text: "a: \\" you toad"}, languages: ["en"], requestedAttributes: {INSULT:{}} }',
        call("you toad", requestedAttributes=None, requested_attributes={"INSULT": {"score_threshold": 0.1}}),
        call("you toad", ["INSULT"], languages="en", spanAnnotations="true", context=None, clientToken=None),
        call("you toad", requestedAttributes={"INSULT": None}),
        call("you toad \ud83d", ["INSULT_EXPERIMENTAL"]),
    ],
)
def test_other_spellings_that_google_takes_are_read(harm_server, body):
    status, text = harm_server.request(PATH, body)
    assert (status, list(summaries(json.loads(text)).values())) == (200, [0.8])


def test_a_batch_is_answered_call_for_call(client):
    texts, answers = {3: "", 700: "you toad\n--\u2028", 701: "poison"}, {}

    def keep(call_id, reply, error):
        answers[call_id] = error.status_code if error else summaries(reply)["TOXICITY"]

    # The client folds a header that is this long.
    ids = [f"comment {n} {'x' * 60}" for n in range(MAX_RECORDS)]
    batch, comments = client.new_batch_http_request(keep), client.comments()
    for n, call_id in enumerate(ids):
        batch.add(comments.analyze(body=call(texts.get(n, "hello"))), request_id=call_id)
    batch.execute()
    assert answers == dict.fromkeys(ids, FLOOR) | {ids[3]: 400, ids[700]: 0.8, ids[701]: 500}


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        (b"--b\r\n\r\nPOST /v1alpha1/comments:analyze\r\n\r\n{}", 400, "whole multipart"),
        (b"--b\r\n\r\nGET /other\r\n--b--", 200, "holds only POST"),
        (b"--b\r\n" * (MAX_RECORDS + 1) + b"--b--", 413, "the limit is 1,000"),
    ],
    ids=["cut short", "another method", "too long"],
)
def test_a_bad_batch_is_told_what_is_wrong(harm_server, body, status, message):
    headers = {"Content-Type": "multipart/mixed; boundary=b", "X-Goog-Api-Key": TOKEN}
    answered, text = harm_server.request("/batch", body, headers)
    assert answered == status
    assert message in text


@pytest.mark.parametrize(("key", "status"), [(None, 403), ("a-wrong-secret", 400)])
@pytest.mark.parametrize("batched", [False, True])
def test_the_key_is_the_token(harm_server, key, status, batched):
    client = perspective_client(harm_server, key)
    request, batch = client.comments().analyze(body=call("hello")), client.new_batch_http_request()
    batch.add(request)
    with pytest.raises(HttpError, match="API key") as raised:
        (batch if batched else request).execute()
    assert raised.value.status_code == status


def test_the_key_reaches_no_log_or_metric_and_opens_no_other_api(harm_server):
    assert harm_server.request(PATH, call("hello"))[0] == 200
    assert harm_server.request(PATH, b"{")[0] == 400
    assert harm_server.request(PATH.replace("v1alpha1/comments:analyze", "v1/score"), {})[0] == 401
    assert "secret" not in harm_server.log + harm_server.request("/metrics")[1]


def test_behind_a_proxy_clients_are_sent_back_to_the_proxy(harm_server):
    headers = {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "a.example", "X-Forwarded-Prefix": "/mod"}
    document = json.loads(harm_server.request("/$discovery/rest?version=v1alpha1", None, headers)[1])
    assert document["rootUrl"] == "https://a.example/mod/"
