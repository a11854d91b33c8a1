rule compute_metrics:
    """Compute every cell, its interval, and the differences between judges."""
    input:
        studies.inputs("compute_metrics"),
    output:
        outputs("compute_metrics"),
    log:
        log_of("compute_metrics"),
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        **studies.params("compute_metrics"),
    run:
        studies.run(rule, wildcards, log)
