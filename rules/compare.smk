rule compare_published:
    """Set the published values beside the recomputed ones."""
    input:
        stamp("metrics"),
        tables("metrics"),
    output:
        stamp("compare"),
        tables("comparison"),
    log:
        log_of("compare"),
    localrule: True
    conda:
        "../envs/environment.yaml"
    params:
        study=studies.path,
        fingerprint=studies.fingerprint("compare"),
    shell:
        "{JOB} compare {params.study:q} > {log:q} 2>&1"
