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
    params:
        study=studies.path,
        fingerprint=studies.fingerprint("combine"),
    shell:
        "{JOB} combine {params.study:q} > {log:q} 2>&1"
