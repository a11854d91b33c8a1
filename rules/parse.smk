rule parse_replies:
    """Read a verdict from each reply, or say why there is none."""
    input:
        stamp("judge"),
        tables("replies", "trials"),
    output:
        stamp("parse"),
        tables("parsed"),
    log:
        log_of("parse"),
    conda:
        "../envs/environment.yaml"
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        fingerprint=studies.fingerprint("parse"),
    shell:
        "judgeaudit_job parse {wildcards.study:q} > {log:q} 2>&1"
