rule ask_judges:
    """Make all judges' missing calls at once. They go to the call store, which is no rule's output."""
    input:
        studies.inputs("collect_replies"),
    output:
        temp(touch(asked_for("collect_replies"))),
    log:
        log_of("ask_judges"),
    threads: studies.threads("collect_replies")
    resources:
        **studies.resources("collect_replies"),
    run:
        studies.keep_to(threads, "collect_replies", wildcards)
        studies.ask("collect_replies", wildcards, log)


rule collect_replies:
    """Gather one judge's raw reply to each of its trials."""
    input:
        studies.inputs("collect_replies"),
    output:
        outputs("collect_replies"),
    log:
        log_of("collect_replies"),
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        **studies.params("collect_replies"),
    run:
        studies.run(rule, wildcards, log)
