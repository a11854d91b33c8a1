rule combine_verdicts:
    """Number the trials, and add the verdicts that are made from other verdicts."""
    input:
        studies.inputs("combine_verdicts"),
    output:
        outputs("combine_verdicts"),
    log:
        log_of("combine_verdicts"),
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        **studies.params("combine_verdicts"),
    run:
        studies.run(rule, wildcards, log)
