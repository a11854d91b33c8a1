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
        fingerprint=studies.fingerprint("compare"),
    shell:
        "judgeaudit_job compare {wildcards.study:q} > {log:q} 2>&1"
