rule parse_replies:
    """Read a verdict from each of one judge's replies, or say why there is none."""
    input:
        studies.inputs("parse_replies"),
    output:
        outputs("parse_replies"),
    log:
        log_of("parse_replies"),
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        **studies.params("parse_replies"),
    run:
        studies.run(rule, wildcards, log)
