rule fetch_files:
    """Download the pinned files into cache/, and check their hashes."""
    input:
        studies.inputs("fetch_files"),
    output:
        outputs("fetch_files"),
    log:
        log_of("fetch_files"),
    localrule: True
    params:
        **studies.params("fetch_files"),
    run:
        studies.run(rule, wildcards, log)
