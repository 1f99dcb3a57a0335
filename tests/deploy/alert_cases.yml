# For `promtool test rules`. Each case has series that must fire and series that must not.
rule_files: [../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m

tests:
  - name: only a large lag that keeps growing fires
    interval: 1m
    input_series:
      - {series: 'earmuff_consumer_lag_records{topic="growing", partition="0"}', values: 6000+500x40}
      - {series: 'earmuff_consumer_lag_records{topic="growing", partition="1"}', values: 6000+0x40}
      - {series: 'earmuff_consumer_lag_records{topic="draining", partition="0"}', values: 900000-5000x40}
      - {series: 'earmuff_consumer_lag_records{topic="small", partition="0"}', values: 0+10x40}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="EarmuffLagGrowing", alertstate="firing"}', eval_time: 10m}
      - expr: count by (topic) (ALERTS{alertname="EarmuffLagGrowing", alertstate="firing"})
        eval_time: 30m
        exp_samples: [{labels: '{topic="growing"}', value: 1}]

  - name: a stall fires even after the worker has restarted, and then clears
    interval: 1m
    input_series:
      - {series: 'earmuff_healthy{instance="stalled"}', values: 1 1 0 _ 1x20}
      - {series: 'earmuff_healthy{instance="well"}', values: 1x24}
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertname="EarmuffWorkerStalled", alertstate="firing"})
        eval_time: 6m
        exp_samples: [{labels: '{instance="stalled"}', value: 1}]
      - {expr: 'ALERTS{alertname="EarmuffWorkerStalled"}', eval_time: 20m}

  - name: a restart is let pass, and a longer absence is not
    interval: 1m
    input_series:
      - {series: 'earmuff_model_info{model="a"}', values: 1 stale _ _ 1 1 1 1 stale}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="EarmuffNoWorker", alertstate="firing"}', eval_time: 3m}
      - expr: count(ALERTS{alertname="EarmuffNoWorker", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{value: 1}]

  - name: one new dead letter fires, and old ones do not
    interval: 1m
    input_series:
      - {series: 'earmuff_dead_letters_total{kind="song", cause="too_long"}', values: 0x5 1x30}
      - {series: 'earmuff_dead_letters_total{kind="song", cause="no_text"}', values: 7x36}
    promql_expr_test:
      - expr: count by (cause) (ALERTS{alertname="EarmuffDeadLetters", alertstate="firing"})
        eval_time: 8m
        exp_samples: [{labels: '{cause="too_long"}', value: 1}]
      - {expr: 'ALERTS{alertname="EarmuffDeadLetters"}', eval_time: 30m}

  - name: expired records fire for an hour, even if they were counted before the first scrape
    interval: 1m
    input_series:
      - {series: 'earmuff_expired_offsets_total{instance="at start"}', values: 15x90}
      - {series: 'earmuff_expired_offsets_total{instance="later"}', values: 0x5 3x85}
      - {series: 'earmuff_expired_offsets_total{instance="never"}', values: 0x90}
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertname="EarmuffRecordsExpired", alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: '{instance="at start"}', value: 1}, {labels: '{instance="later"}', value: 1}]
      - {expr: 'ALERTS{alertname="EarmuffRecordsExpired"}', eval_time: 80m}

  - name: refused commits and lost processes fire only when they keep coming
    interval: 1m
    input_series:
      - {series: 'earmuff_refused_commits_total{instance="often"}', values: 0+2x20}
      - {series: 'earmuff_refused_commits_total{instance="once"}', values: 0x10 2x10}
      - {series: 'earmuff_replaced_processes_total{instance="often"}', values: 0+1x20}
      - {series: 'earmuff_replaced_processes_total{instance="once"}', values: 0x10 2x10}
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertname=~"EarmuffCommitsRefused|EarmuffScoringProcessesLost"})
        eval_time: 18m
        exp_samples: [{labels: '{instance="often"}', value: 2}]

  - name: drift fires both ways, but not on a steady, a tiny or a thinly measured share
    interval: 1m
    input_series:
      - {series: 'earmuff_records_total{kind="up", label="offensive"}', values: 0+10x300 3040+40x120}
      - {series: 'earmuff_records_total{kind="up", label="not_offensive"}', values: 0+90x421}
      - {series: 'earmuff_records_total{kind="down", label="explicit"}', values: 0+20x300 6000+0x120}
      - {series: 'earmuff_records_total{kind="down", label="not_explicit"}', values: 0+80x421}
      - {series: 'earmuff_records_total{kind="steady", label="explicit"}', values: 0+20x421}
      - {series: 'earmuff_records_total{kind="steady", label="not_explicit"}', values: 0+80x421}
      - {series: 'earmuff_records_total{kind="tiny", label="explicit"}', values: 0+1x300 304+4x120}
      - {series: 'earmuff_records_total{kind="tiny", label="not_explicit"}', values: 0+1000x421}
      - {series: 'earmuff_records_total{kind="thin", label="explicit"}', values: 0+1x300 304+4x120}
      - {series: 'earmuff_records_total{kind="thin", label="not_explicit"}', values: 0+4x421}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="EarmuffFlagRateDrifted"}', eval_time: 5h}
      - expr: count by (kind) (ALERTS{alertname="EarmuffFlagRateDrifted", alertstate="firing"})
        eval_time: 6h20m
        exp_samples: [{labels: '{kind="up"}', value: 1}, {labels: '{kind="down"}', value: 1}]

  - name: a surge is a rise in share, of enough records, and never of what is allowed
    interval: 1m
    input_series:
      - {series: 'earmuff_records_total{kind="tweet"}', values: 0+1000x160}
      - {series: 'earmuff_harms_total{kind="tweet", harm="raid"}', values: 0+10x120 1250+50x39}
      - {series: 'earmuff_harms_total{kind="tweet", harm="new"}', values: 0+0x120 50+50x39}
      - {series: 'earmuff_harms_total{kind="tweet", harm="doubled"}', values: 0+10x120 1220+20x39}
      - {series: 'earmuff_harms_total{kind="tweet", harm="few"}', values: 0+0x120 2+2x39}
      - {series: 'earmuff_actions_total{kind="tweet", action="remove"}', values: 0+10x120 1250+50x39}
      - {series: 'earmuff_actions_total{kind="tweet", action="allow"}', values: 0+10x120 1250+50x39}
      - {series: 'earmuff_actions_total{kind="tweet", action="review"}', values: 0+50x160}
      - {series: 'earmuff_records_total{kind="busier"}', values: 0+1000x120 125000+5000x39}
      - {series: 'earmuff_harms_total{kind="busier", harm="insult"}', values: 0+10x120 1250+50x39}
      - {series: 'earmuff_actions_total{kind="busier", action="remove"}', values: 0+10x120 1250+50x39}
    promql_expr_test:
      - {expr: 'ALERTS{alertname=~".*Surge"}', eval_time: 2h}
      - expr: count by (alertname, kind, harm, action) (ALERTS{alertname=~".*Surge", alertstate="firing"})
        eval_time: 2h20m
        exp_samples:
          - {labels: '{alertname="EarmuffHarmSurge", kind="tweet", harm="raid"}', value: 1}
          - {labels: '{alertname="EarmuffHarmSurge", kind="tweet", harm="new"}', value: 1}
          - {labels: '{alertname="EarmuffActionSurge", kind="tweet", action="remove"}', value: 1}

  - name: two models fire only once a rollout should have ended
    interval: 1m
    input_series:
      - {series: 'earmuff_model_info{instance="a", model="old"}', values: 1x90}
      - {series: 'earmuff_model_info{instance="b", model="old"}', values: 1x40 stale}
      - {series: 'earmuff_model_info{instance="b", model="new"}', values: _x41 1x50}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="EarmuffMixedModels", alertstate="firing"}', eval_time: 60m}
      - expr: count(ALERTS{alertname="EarmuffMixedModels", alertstate="firing"})
        eval_time: 80m
        exp_samples: [{value: 1}]
