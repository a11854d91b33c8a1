rule build_dataset:
    """Read and check the questions and answers."""
    input:
        studies.inputs("build_dataset"),
    output:
        outputs("build_dataset"),
    log:
        log_of("build_dataset"),
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        **studies.params("build_dataset"),
    run:
        studies.run(rule, wildcards, log)


rule read_labels:
    """Read and check the votes."""
    input:
        studies.inputs("read_labels"),
    output:
        outputs("read_labels"),
    log:
        log_of("read_labels"),
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        **studies.params("read_labels"),
    run:
        studies.run(rule, wildcards, log)


rule read_recorded:
    """Read and check one recorded judge's verdicts or replies."""
    input:
        studies.inputs("read_recorded"),
    output:
        outputs("read_recorded"),
    log:
        log_of("read_recorded"),
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        **studies.params("read_recorded"),
    run:
        studies.run(rule, wildcards, log)
