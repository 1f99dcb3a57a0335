"""Prints the Grafana dashboard: python deploy/grafana/dashboard.py > deploy/grafana/dashboard.json"""

from itertools import count

from grafana_foundation_sdk.builders import common, dashboard, prometheus, timeseries
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models.dashboard import DashboardCursorSync, DataSourceRef

SOURCE = DataSourceRef(type_val="prometheus", uid="${datasource}")
FLAGGED = 'records_total{label=~"explicit|offensive"}'
JUDGED = 'records_total{label!="unknown"}'
NOT_ALLOWED = 'actions_total{action!="allow"}'
RECENT = "$__rate_interval"


def rate(metric: str, by: str, window: str = RECENT) -> str:
    return f"sum by ({by}) (rate(earmuff_{metric}[{window}]))"


def share(part: str, whole: str, by: str, window: str = RECENT) -> str:
    return f"{rate(part, by, window)} / ({rate(whole, by, window)} > 0)"


def quantiles(histogram: str, by: str, *percents: int) -> dict[str, str]:
    buckets = rate(f"{histogram}_bucket", f"{by}, le")
    return {
        f"{legend(by)} p{percent}": f"histogram_quantile({percent / 100}, {buckets})" for percent in percents
    }


def legend(by: str) -> str:
    return " ".join("{{" + label + "}}" for label in by.split(", "))


def rates(metric: str, by: str) -> dict[str, str]:
    """Series at zero are left out: most combinations of labels never occur."""
    return {legend(by): f"{rate(metric, by)} > 0"}


def shares(part: str, whole: str, by: str) -> dict[str, str]:
    return {legend(by): share(part, whole, by)}


def shares_of_kind(metric: str, by: str, window: str = RECENT) -> dict[str, str]:
    """Each value of the label `by`, as a share of all the songs or of all the tweets."""
    parts, wholes = rate(metric, f"kind, {by}", window), rate("records_total", "kind", window)
    return {legend(f"kind, {by}"): f"({parts} > 0) / on (kind) group_left () {wholes}"}


def panel(title: str, unit: str, advice: str, queries: dict[str, str]) -> timeseries.Panel:
    graph = timeseries.Panel().title(title).description(advice).datasource(SOURCE).unit(unit).min(0)
    graph.span(8).height(8).fill_opacity(10).no_value("none").legend(
        common.VizLegendOptions().show_legend(True)
    )
    for letter, (name, query) in zip("ABCD", queries.items(), strict=False):
        graph.with_target(prometheus.Dataquery().ref_id(letter).expr(query).legend_format(name).range())
    return graph


ROWS = {
    "Is it keeping up?": [
        panel(
            "Records labelled a second",
            "short",
            "From Kafka and HTTP.",
            {"{{kind}}": rate("records_total", "kind")},
        ),
        panel(
            "Consumer lag",
            "short",
            "If every partition grows, add workers. If one does, look at its worker or its keys.",
            {"{{topic}} {{partition}}": "max by (topic, partition) (earmuff_consumer_lag_records)"},
        ),
        panel(
            "End-to-end latency",
            "s",
            "From a record's Kafka timestamp to its confirmed result, so it includes any backlog.",
            quantiles("end_to_end_latency_seconds", "kind", 50, 99),
        ),
    ],
    "What is it flagging?": [
        panel(
            "Labels a second",
            "short",
            "Unknown means empty or not English.",
            rates("records_total", "kind, label"),
        ),
        panel(
            "Triggers a second",
            "short",
            "None is a model's phrase of no known category.",
            rates("triggers_total", "kind, category"),
        ),
        panel(
            "Sent to review",
            "percentunit",
            "The policy's review band sets this.",
            shares("reviews_total", JUDGED, "kind"),
        ),
    ],
    "Which harms does it find?": [
        panel(
            "Harms a second",
            "short",
            "Records in which the harm is more likely than not. One record may have several.",
            rates("harms_total", "kind, harm"),
        ),
        panel(
            "Share with each harm",
            "percentunit",
            "One harm rising alone may be a raid.",
            shares_of_kind("harms_total", "harm"),
        ),
        panel(
            "Share with each harm over a day",
            "percentunit",
            "What is usual here, to compare with.",
            shares_of_kind("harms_total", "harm", "1d"),
        ),
    ],
    "Which languages does it meet?": [
        panel(
            "Share in each language",
            "percentunit",
            "As found in the text. None means too few words to tell, or a language that the detector lacks.",
            shares_of_kind("languages_total", "language"),
        ),
        panel(
            "Share flagged in each language",
            "percentunit",
            "The models are not equally good in all: compare a language with its own past.",
            shares('languages_total{label=~"explicit|offensive"}', "languages_total", "kind, language"),
        ),
        panel(
            "Unknown a second, by language",
            "short",
            "Nothing has judged these. A language that stands out here needs people who read it.",
            rates('languages_total{label="unknown"}', "kind, language"),
        ),
    ],
    "What does the policy do about them?": [
        panel(
            "Actions a second",
            "short",
            "Unjudged means that the text could not be read, not that it is harmless.",
            rates("actions_total", "kind, action"),
        ),
        panel(
            "Share not allowed",
            "percentunit",
            "A step after a reload is the new policy's doing.",
            shares_of_kind(NOT_ALLOWED, "action"),
        ),
        panel(
            "Not allowed in the last hour",
            "short",
            "For review and support, this is the work that reaches people.",
            {legend("kind, action"): f"sum by (kind, action) (increase(earmuff_{NOT_ALLOWED}[1h])) > 0"},
        ),
    ],
    "Has the flag rate drifted?": [
        panel(
            "Flag rate",
            "percentunit",
            "A gap between the two means a change of source, model or policy.",
            {
                "{{kind}} now": share(FLAGGED, JUDGED, "kind"),
                "{{kind}} over a day": share(FLAGGED, JUDGED, "kind", "1d"),
            },
        ),
        panel("Scores", "none", "These move before the labels do.", quantiles("score", "kind", 50, 90)),
        panel(
            "Workers by model",
            "short",
            "The name changes with weights, lexicon or policy. Two at once is a rollout.",
            {"{{model}} on {{device}}": "count by (model, device) (earmuff_model_info)"},
        ),
    ],
    "What does each stage cost?": [
        panel(
            "Busy processes",
            "short",
            "Seconds in a stage for each second.",
            rates("stage_duration_seconds_sum", "kind, stage"),
        ),
        panel(
            "Time for a record",
            "s",
            "Of those that reach the stage.",
            shares("stage_duration_seconds_sum", "stage_records_total", "kind, stage"),
        ),
        panel(
            "Records decided a second",
            "short",
            "The earlier the stage, the cheaper.",
            rates(JUDGED, "kind, stage"),
        ),
        panel(
            "Mean batch size",
            "short",
            "Small when idle, full behind a backlog.",
            shares("batch_records_sum", "batch_records_count", "kind"),
        ),
        panel(
            "Padding for each token read",
            "percentunit",
            "Work spent only on filling batches.",
            shares("stage_padding_tokens_total", "stage_tokens_total", "kind, stage"),
        ),
        panel(
            "Device memory",
            "bytes",
            "Held by the scorers.",
            {"{{instance}} {{device}}": "earmuff_device_memory_bytes"},
        ),
    ],
    "What is failing?": [
        panel(
            "Dead letters a second",
            "short",
            "Fix the cause, then run earmuff replay.",
            rates("dead_letters_total", "kind, cause"),
        ),
        panel(
            "Waiting",
            "s",
            "A worker exits when one wait reaches its stall timeout. p99 is the wait for confirmation.",
            {"{{instance}} longest wait": "earmuff_longest_wait_seconds"}
            | quantiles("publish_duration_seconds", "kind", 99),
        ),
        panel(
            "Disturbances in 5 minutes",
            "short",
            "Rebalances without a rollout mean that workers are dying or losing the broker.",
            {
                "rebalances": "sum(increase(earmuff_rebalances_total[5m]))",
                "refused policies": 'sum(increase(earmuff_policy_reloads_total{outcome="refused"}[5m]))',
                "HTTP {{code}}": 'sum by (code) (increase(earmuff_http_requests_total{code!="200"}[5m]))',
            },
        ),
    ],
}


def build() -> dashboard.Dashboard:
    board = dashboard.Dashboard("earmuff").uid("earmuff-service").refresh("30s").time("now-1h", "now")
    board.tooltip(DashboardCursorSync.CROSSHAIR)
    board.with_variable(dashboard.DatasourceVariable("datasource").label("Data source").type("prometheus"))
    ids = count(1)
    for question, panels in ROWS.items():
        board.with_row(dashboard.Row(question).id(next(ids)))
        for each in panels:
            board.with_panel(each.id(next(ids)))
    return board


if __name__ == "__main__":
    print(JSONEncoder(sort_keys=True, indent=2).encode(build().build()))
