rule compare_published:
    """Set the published values beside the recomputed ones."""
    input:
        studies.inputs("compare_published"),
    output:
        outputs("compare_published"),
    log:
        log_of("compare_published"),
    localrule: True
    params:
        **studies.params("compare_published"),
    run:
        studies.run(rule, wildcards, log)
