groups:
  - name: earmuff
    rules:
      - alert: EarmuffLagGrowing
        expr: |
          sum by (topic) (earmuff_consumer_lag_records) > 10000
          and deriv(sum by (topic) (earmuff_consumer_lag_records)[10m:1m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Records arrive on {{ $labels.topic }} faster than they are labelled."
          action: Add workers, up to one a partition; past that, add partitions or use the fast profile.

      # A stalled worker soon exits and restarts, so this looks back instead of waiting for it to last.
      - alert: EarmuffWorkerStalled
        expr: min_over_time(earmuff_healthy[10m]) == 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} stopped making progress."
          action: Its log says what it waited for; check the broker first, then memory and the GPU.

      - alert: EarmuffNoWorker
        expr: absent(earmuff_model_info)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No worker is up with its models loaded.
          action: Read the last line of a worker's log; records wait in Kafka until their retention ends.

      - alert: EarmuffDeadLetters
        expr: sum by (kind, cause) (increase(earmuff_dead_letters_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Some {{ $labels.kind }}s got no label: {{ $labels.cause }}."
          action: See them with `earmuff tail --dead-letters`, fix the cause, then run `earmuff replay`.

      # Also a worker that has only just appeared: it finds the gap as it starts, before its first scrape.
      - alert: EarmuffRecordsExpired
        expr: |
          earmuff_expired_offsets_total > (earmuff_expired_offsets_total offset 1h or earmuff_expired_offsets_total * 0)
        labels: {severity: critical}
        annotations:
          summary: "Retention removed {{ $labels.kind }}s before they were labelled."
          action: The log names the offsets. Send those records again from their source, and lengthen the retention.

      - alert: EarmuffCommitsRefused
        expr: sum by (instance) (increase(earmuff_refused_commits_total[15m])) > 10
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps doing its work twice."
          action: Its log gives each cause. Look for a slow broker, or pauses longer than --session-timeout.

      - alert: EarmuffScoringProcessesLost
        expr: sum by (instance) (increase(earmuff_replaced_processes_total[15m])) > 4
        labels: {severity: warning}
        annotations:
          summary: "Scoring processes on {{ $labels.instance }} keep dying or hanging."
          action: Without dead letters of that cause it is memory; give it more, or fewer --processes.

      - record: kind:earmuff_judged:rate5m
        expr: sum by (kind) (rate(earmuff_records_total{label!="unknown"}[5m]))
      - record: kind:earmuff_flagged:rate5m
        expr: sum by (kind) (rate(earmuff_records_total{label=~"explicit|offensive"}[5m]))
      - record: kind:earmuff_flagged_share:1h
        expr: sum_over_time(kind:earmuff_flagged:rate5m[1h]) / sum_over_time(kind:earmuff_judged:rate5m[1h])
      - record: kind:earmuff_flagged_share:1d
        expr: sum_over_time(kind:earmuff_flagged:rate5m[1d]) / sum_over_time(kind:earmuff_judged:rate5m[1d])

      # Off by a factor of 1.5 and by 2 points, over at least 1,000 records: less is usually chance.
      - alert: EarmuffFlagRateDrifted
        expr: |
          abs(ln(kind:earmuff_flagged_share:1h / kind:earmuff_flagged_share:1d offset 1h)) > scalar(ln(vector(1.5)))
          and abs(kind:earmuff_flagged_share:1h - kind:earmuff_flagged_share:1d offset 1h) > 0.02
          and avg_over_time(kind:earmuff_judged:rate5m[1h]) * 3600 > 1000
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The share of {{ $labels.kind }}s flagged is far from the day before's."
          action: Look for a change of model, policy or source, and read recent results with `earmuff tail --new`.

      # A surge is 3 times the share of the day before, and over 25 records in 5 minutes.
      - record: kind:earmuff_labelled:rate5m
        expr: sum by (kind) (rate(earmuff_records_total[5m]))

      - record: kind_harm:earmuff_harms:rate5m
        expr: sum by (kind, harm) (rate(earmuff_harms_total[5m]))
      - alert: EarmuffHarmSurge
        expr: |
          kind_harm:earmuff_harms:rate5m / on (kind) group_left () kind:earmuff_labelled:rate5m
            > 3 * sum_over_time(kind_harm:earmuff_harms:rate5m[1d] offset 1h)
              / on (kind) group_left () sum_over_time(kind:earmuff_labelled:rate5m[1d] offset 1h)
          and kind_harm:earmuff_harms:rate5m * 300 > 25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Far more {{ $labels.kind }}s than usual hold {{ $labels.harm }}."
          action: Tell the moderators, since it may be a raid, and read recent results with `earmuff tail --new`.

      - record: kind_action:earmuff_actions:rate5m
        expr: sum by (kind, action) (rate(earmuff_actions_total{action!="allow"}[5m]))
      - alert: EarmuffActionSurge
        expr: |
          kind_action:earmuff_actions:rate5m / on (kind) group_left () kind:earmuff_labelled:rate5m
            > 3 * sum_over_time(kind_action:earmuff_actions:rate5m[1d] offset 1h)
              / on (kind) group_left () sum_over_time(kind:earmuff_labelled:rate5m[1d] offset 1h)
          and kind_action:earmuff_actions:rate5m * 300 > 25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Far more {{ $labels.kind }}s than usual get the action {{ $labels.action }}."
          action: If no harm has surged, look for a change of policy or model; for unjudged, of source or language.

      - alert: EarmuffMixedModels
        expr: count(count by (model) (earmuff_model_info)) > 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Workers run different models or policies, so one text may get different labels.
          action: Finish or undo the rollout, or send SIGHUP to the workers that have the old policy.
