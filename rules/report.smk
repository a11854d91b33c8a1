rule write_leaderboard:
    """Draft the tables, the manifest and the leaderboards."""
    input:
        studies.inputs("write_leaderboard"),
    output:
        outputs("write_leaderboard"),
    log:
        log_of("write_leaderboard"),
    localrule: True
    params:
        **studies.params("write_leaderboard"),
    run:
        studies.run(rule, wildcards, log)


rule write_report:
    """Add the figures, the notebook, the cards and the page."""
    input:
        studies.inputs("write_report"),
    output:
        outputs("write_report"),
    log:
        log_of("write_report"),
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        **studies.params("write_report"),
    run:
        studies.run(rule, wildcards, log)


rule publish_results:
    """Put the finished draft in results/, all at once."""
    input:
        studies.inputs("publish_results"),
    output:
        outputs("publish_results"),
    log:
        log_of("publish_results"),
    localrule: True
    params:
        **studies.params("publish_results"),
    run:
        studies.run(rule, wildcards, log)
