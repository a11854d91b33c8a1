rule combine_verdicts:
    """Add the verdicts that are made from other verdicts."""
    input:
        stamp("parse"),
        tables("parsed", "trials"),
    output:
        stamp("combine"),
        tables("verdicts"),
    log:
        log_of("combine"),
    conda:
        "../envs/environment.yaml"
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        fingerprint=studies.fingerprint("combine"),
    shell:
        "judgeaudit_job combine {wildcards.study:q} > {log:q} 2>&1"
