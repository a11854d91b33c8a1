rule list_trials:
    """List what judges are to be asked, with the variants of each probe."""
    input:
        studies.inputs("list_trials"),
    output:
        outputs("list_trials"),
    log:
        log_of("list_trials"),
    threads: studies.threads("list_trials")
    resources:
        **studies.resources("list_trials"),
    params:
        **studies.params("list_trials"),
    run:
        studies.keep_to(threads, "list_trials", wildcards)
        studies.run(rule, wildcards, log)
